"""Files and folders that are not like the rest. Each is the end of a path, in lower case."""

# What is written here runs later, with nobody asked.
PROTECTED = {
    "git's own files": ".git .gitconfig .githooks .husky",
    "a shell's start-up files": """
        .bashrc .bash_profile .bash_login .bash_logout .profile .zshrc .zshenv .zprofile .zlogin
        .config/fish
    """,
    "CI workflows": """
        .github/workflows .github/actions .gitea/workflows .forgejo/workflows .gitlab-ci.yml
        .circleci .buildkite .travis.yml .drone.yml .woodpecker .woodpecker.yml jenkinsfile
        azure-pipelines.yml bitbucket-pipelines.yml
    """,
    "what an agent or editor starts by itself": """
        .mcp.json .cursor/mcp.json .vscode/mcp.json .vscode/tasks.json .claude/hooks
    """,
}

# A tool makes these again, so removing one is routine.
CACHES = """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .coverage htmlcov
    .eslintcache .stylelintcache .parcel-cache .turbo .next .nuxt .svelte-kit .vite .nyc_output
    .sass-cache .ds_store node_modules/.cache
"""
CACHE_ENDINGS = ".pyc .pyo .tsbuildinfo .egg-info"

# Other people's published code and the toolchains, which hold no secrets.
LIBRARIES = """
    ~/go/pkg/mod ~/.cargo/registry ~/.cargo/git ~/.cargo/env ~/.rustup ~/.m2/repository ~/.nvm
    ~/.pyenv/versions ~/.gradle/caches ~/.nuget/packages ~/.pub-cache ~/.local/share/mise/installs
    /usr/include /usr/lib /usr/share /usr/bin /bin /usr/local/include /usr/local/lib /usr/local/go
    /opt/homebrew/include /opt/homebrew/lib /opt/homebrew/cellar
"""
# A glob for these in one folder finds no secrets.
PLAIN_ENDINGS = ".log .md .go .mod .rs .py .js .ts .tsx .jsx .java .c .h .cpp .rb .html .css"

# What a machine usually has under `/`.
TOP_FOLDERS = """
    applications bin boot data dev etc home lib library media mnt opt private proc root run sbin
    srv sys system tmp users usr var volumes work workspace workspaces
"""

# Without facts from the agent's machine, `git checkout` takes these for files, and not branches.
USUAL_FILES = "makefile dockerfile gemfile rakefile justfile procfile license readme docs test"
USUAL_FOLDERS = "src lib app pkg cmd internal tests include public packages crates scripts"
