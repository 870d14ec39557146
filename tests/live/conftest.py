"""The tail and waits on Trio's mock clock, over a log in memory that the real rules write."""

import random
from datetime import UTC, datetime, timedelta
from functools import partial

import pytest
import trio

from chips.core.access import Caller, readable, require_unrevoked
from chips.core.actions import Action
from chips.core.admission import closing, harnesses, people
from chips.core.admission.prepared import Prepared
from chips.core.catalog import project
from chips.core.draft import Draft
from chips.core.events.asks import ApprovalRequest, ApprovalResolved
from chips.core.events.workspace import MembershipAdded, PersonAdded
from chips.core.ids import new_id
from chips.core.log import GENESIS, Actor, Head
from chips.core.policy import read_action
from chips.core.records.asks import Approval
from chips.core.records.workspace import Harness, Workspace
from chips.core.refusals import Unavailable
from chips.core.submit import submit
from chips.live.expiry import Expiry
from chips.live.fanout import Fanout
from chips.live.tail import Tail
from chips.live.waits import AskView, wait

EPOCH = datetime(2027, 1, 1, tzinfo=UTC)
ACTION = Action(kind="deploy")


class World:
    """A feed for the tail. Each call to it yields a seeded number of times before and after."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.records, self.links, self.reads = {}, [], 0
        self.slept = timedelta(0)
        self.is_away = self.loses_notifications = False
        self.fanout = Fanout()
        self.tail = Tail(self, self.fanout)
        self.expiry = Expiry(self.fanout, self.now, self.deadlines, self.expire)

        self.commit(lambda draft: people.found(draft, "Owner"))
        self.owner = Actor("person", self.records[Workspace, Workspace.ID].owner_id)
        entry = self.commit(lambda d: harnesses.register(d, self.owner, "k", "Bot", 1, None, "t"))
        harness = self.records[Harness, entry.event.harness_id]
        self.caller = Caller(Actor("harness", harness.harness_id), harness.tokens[0])

    def now(self):
        return EPOCH + timedelta(seconds=trio.current_time()) + self.slept

    def commit(self, work):
        draft = Draft(self.records.get, project, self.current_head(), self.now())
        result = work(draft)
        self.records.update(draft.changes)
        links = [sealed.link for sealed in draft.appended]
        self.links += links
        if links and not self.loses_notifications:
            own = self.random.random() < 0.5
            self.tail.hand_over(links) if own else self.on_growth(draft.head.seq)
        return result

    def current_head(self):
        if not self.links:
            return Head(0, GENESIS, EPOCH)
        return Head(len(self.links), self.links[-1].hash, self.links[-1].entry.ts)

    async def dawdle(self):
        for _ in range(self.random.randrange(1, 6)):
            await trio.lowlevel.checkpoint()

    async def query(self, function, *args):
        await self.dawdle()
        if self.is_away:
            raise Unavailable("away")
        result = function(*args)
        await self.dawdle()
        return result

    async def head(self):
        return await self.query(self.current_head)

    async def after(self, seq, hash_):
        def page():
            holds = seq <= len(self.links) and self.links[seq - 1].hash == hash_
            return self.links[seq : seq + self.random.randrange(1, 50)] if holds else None

        return await self.query(page)

    async def deadlines(self):
        return await self.query(
            lambda: {
                ask.approval_id: ask.next_due()
                for ask in self.records.values()
                if isinstance(ask, Approval) and ask.state == "pending"
            }
        )

    async def expire(self, ids):
        return await self.query(
            self.commit, lambda d: [i for i in ids if closing.expire(d, i, Prepared())]
        )

    def join(self, name):
        """A new person in the harness's space."""
        added = PersonAdded(participant_id=new_id("usr"), name=name, role="member")
        space_id = self.records[Harness, self.caller.actor.id].home_space_id
        joined = MembershipAdded(space_id=space_id, participant_id=added.participant_id)
        self.commit(lambda draft: [draft.append(self.owner, each) for each in (added, joined)])
        return Actor("person", added.participant_id)

    def logged(self, event_type):
        return [link.entry for link in self.links if link.entry.event.type == event_type]

    def ask(self, expires_in=3600, **fields):
        approval_id = new_id("apr")
        event = ApprovalRequest(
            idempotency_key=approval_id,
            approval_id=approval_id,
            action=ACTION,
            expires_in=expires_in,
            **fields,
        )
        prepared = Prepared(read_action(ACTION, (), guarded_paths=()))
        self.commit(lambda draft: submit(draft, self.caller.actor, event, prepared))
        return approval_id

    def decide(self, approval_id, decision="approved", by=None, edit=None):
        event = ApprovalResolved(
            idempotency_key=new_id("evt"),
            approval_id=approval_id,
            decision=decision,
            updated_input=edit,
        )
        prepared = Prepared(read_action(ACTION, (), guarded_paths=()))
        self.commit(lambda draft: submit(draft, by or self.owner, event, prepared))

    def revoke(self):
        ids = self.caller.actor.id, self.caller.credential_id
        self.commit(lambda draft: harnesses.revoke_token(draft, self.owner, *ids))

    async def wait(self, approval_id, timeout=900, watch_caller=trio.sleep_forever):
        def look(draft):
            self.reads += 1
            require_unrevoked(draft, self.caller)
            approval = readable(draft, self.caller.actor, Approval, approval_id)
            return AskView(self.caller, approval, draft.head.seq)

        read = partial(self.query, self.commit, look)
        topics = AskView.topics(approval_id)
        return (await wait(self.fanout, topics, read, timeout, watch_caller)).ask


@pytest.fixture(params=range(25), ids="schedule{}".format)
async def world(request, nursery, monkeypatch):
    """A test names `autojump_clock` too: pytest-trio finds a clock only among its arguments."""
    # Trio has no public way to seed the order in which it runs tasks.
    monkeypatch.setattr("trio._core._run._ALLOW_DETERMINISTIC_SCHEDULING", True)
    monkeypatch.setattr("trio._core._run._r", random.Random(request.param))
    world = World(request.param)
    await nursery.start(world.tail.run)
    nursery.start_soon(world.expiry.run)
    return world
