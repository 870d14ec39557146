import trio


def in_node(server, function, *args):
    """Await one of the node's own functions, in its thread."""
    token = server.inside(trio.lowlevel.current_trio_token)
    return trio.from_thread.run(function, *args, trio_token=token)
