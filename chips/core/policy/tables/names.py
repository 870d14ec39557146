"""Words that give away what a task, script, subcommand or tool does."""

DESTROYS = """
    reset drop destroy delete del remove rm rb rmi purge prune wipe erase truncate flush
    nuke teardown rollback downgrade revert uninstall unregister deregister terminate kill
    revoke shutdown reboot unpublish yank restore clear cleanup undo undeploy unseed loaddata loss
    overwrite decommission deprovision deactivate evict drain shred expire unload obliterate
"""
# These destroy when the name also says one of STORES: `clean-data` asks, and `clean` does not.
EMPTIES = "clean empty down fresh refresh format load"
STORES = """
    data db database table tables users sessions bucket buckets queue queues volume volumes disk
    fixtures flyway snapshot snapshots
"""
RELEASES = "deploy redeploy publish upload push ship promote provision rollout send jib"
# These count unless the name starts with a word of CHECKS: `release` asks, `build:release` not.
REACHES_OUT = """
    release migrate migration migrations seed apply rotate install db database flyway liquibase
    sync cancel ban suspend failover cluster changepassword
"""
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
