"""Words that give away what a task, script, subcommand or tool does."""

DESTROYS = """
    reset drop destroy delete del remove rm rb rmi purge prune wipe erase truncate flush flushall
    flushdb nuke teardown rollback downgrade revert uninstall unregister deregister terminate kill
    revoke shutdown reboot unpublish yank restore dropdb
"""
RELEASES = "deploy redeploy publish upload push ship promote provision rollout send"
# These count unless the name starts with a word of CHECKS: `release` asks, `build:release` not.
REACHES_OUT = "release migrate seed apply rotate install db database"
PRODUCTION = "prod production staging"
CHECKS = """
    test tests t spec lint check typecheck verify validate build assemble compile bundle package
    fmt format bench benchmark coverage generate gen docs
"""
# What follows a task with such a name only picks the tests, whatever it says.
TESTS = "test tests t spec e2e bench"
# Given one of these words, a script or task runs whatever comes next.
CONSOLES = "shell dbshell shell_plus console dbconsole tinker repl exec eval sql psql"

# What such a tool does depends so much on its input that Remember keeps the input too.
DEPENDS_ON_INPUT = """
    execute exec run eval evaluate sql query command shell bash terminal script code request write
    edit move merge pay payment refund charge transfer purchase buy order email mail post
"""
