"""`chips ask` in a CI job."""

import pytest
from click.testing import CliRunner

from chips.cli.main import main

JOBS = {
    "https://git.example.com/shop/web/actions/runs/7": {
        "GITHUB_ACTIONS": "true",
        "GITHUB_SERVER_URL": "https://git.example.com",
        "GITHUB_REPOSITORY": "shop/web",
        "GITHUB_RUN_ID": "7",
        "GITHUB_HEAD_REF": "",
        "GITHUB_REF_NAME": "main",
        "GITHUB_SHA": "1a2b3c",
        "GITHUB_ACTOR": "first-starter",
        "GITHUB_TRIGGERING_ACTOR": "release-bot",
    },
    "https://git.example.com/shop/web/-/jobs/7": {
        "GITLAB_CI": "true",
        "CI_PROJECT_PATH": "shop/web",
        "CI_COMMIT_REF_NAME": "main",
        "CI_COMMIT_SHA": "1a2b3c",
        "CI_JOB_URL": "https://git.example.com/shop/web/-/jobs/7",
        "GITLAB_USER_LOGIN": "release-bot",
    },
}


@pytest.mark.parametrize("link", JOBS)
def test_the_card_shows_the_question_and_the_job(desk, link, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)  # The handlers would outlive the test.
    desk.will()
    assert CliRunner().invoke(main, ["ask", "Deploy?"], env=JOBS[link]).exit_code == 0
    [card] = desk.listed()
    assert card["headline"] == "Deploy?"
    assert card["context"] == {
        "Repository": "shop/web",
        "Branch": "main",
        "Commit": "1a2b3c",
        "Job": link,
        "Started by": "release-bot",
    }
