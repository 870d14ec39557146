"""Kinds of action other than shell commands, in lower case."""

# A kind whose last dotted part is one of these is a read.
READ_VERBS = "read list get search view lookup query"
# Their authors chose the names, which therefore prove nothing harmless.
THIRD_PARTY = "mcp. mcp_ mcp: tool."

# The bare names come from hooks that send a harness's own name for its tool.
SEARCHES = "file.search fs.search grep grep_search search_file_content"
WRITES = """
    file.write file.edit file.create file.append file.patch fs.write fs.edit
    write edit multiedit notebookedit write_file replace apply_patch
"""
FETCHES = "web.fetch webfetch web_fetch"
ROUTINE = """
    agent.start agent task todowrite websearch
    tool.skill.call tool.activate_skill.call tool.schedulewakeup.call tool.taskstop.call
    tool.killshell.call tool.enterworktree.call tool.crondelete.call tool.list_mcp_resources.call
    tool.list_mcp_resource_templates.call
    glob grep ls read_file list_directory grep_search search_file_content
"""

# A kind with one of these words in it is a read only if its input is.
DATABASES = "db sql database postgres postgresql pg mysql sqlite bigquery snowflake warehouse"
SECRETS = "secret secrets vault password passwords credential credentials keychain"
