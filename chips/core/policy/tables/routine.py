"""The commands that level 2 allows. `risks` is checked as well, and always wins."""

# They build, test, check or format. A path outside the project makes any of them ask.
TOOLS = """
    pytest|py.test|unittest|doctest|coverage|ruff|mypy|dmypy|pyright|basedpyright|ty|pyrefly|pytype,
    black|isort|flake8|pylint|pycodestyle|pydocstyle|pyflakes|autoflake|autopep8|yapf|pyupgrade,
    bandit|vulture|radon|lint-imports|codespell|deptry|interrogate|sphinx-build|pdoc|cython|behave,
    py_compile|compileall|json.tool|venv|virtualenv|cprofile|pstats|timeit|build|uvicorn|hypercorn|gunicorn,
    uv venv|build|lock|tree|version|init|format, uv python list|find|pin, uv pip compile|check,
    poetry|pdm|hatch|flit|maturin build|check|lock|show|version|fmt|test|develop,
    poetry env info|list, pre-commit run|validate-config, mkdocs build|serve, flask run|routes,
    fastapi dev|run, streamlit run, jupyter nbconvert,
    alembic revision|history|heads|current|check|show,
    django-admin check|test|makemigrations|showmigrations|startapp|startproject,

    tsc|tsgo|vue-tsc|svelte-check|eslint|oxlint|prettier|stylelint|dprint|standard|knip|madge,
    jest|vitest|mocha|ava|tap|jasmine|karma|depcheck|typedoc|jsdoc|lint-staged|commitlint,
    esbuild|rollup|webpack|parcel|tsup|swc|babel|sass|postcss|tailwindcss|graphql-codegen|vite,
    biome check|lint|format|ci, playwright test|show-report, cypress run, storybook build|dev,
    next|nuxt|nuxi|astro|remix|gatsby|svelte-kit|nest|ng|react-scripts|vue-cli-service
        build|dev|start|serve|preview|lint|check|test|typecheck|sync|generate|g,
    prisma generate|format|validate, drizzle-kit generate|check, changeset status,
    npm|pnpm|yarn|bun test|t|pack|outdated|audit|ls|list|why, npm pkg get|set, npm init -y,
    bun build, deno test|fmt|lint|check|bench|doc|compile|info|coverage,

    cargo build|b|check|c|test|t|bench|clippy|fmt|doc|fix|clean|tree|metadata|new|init|nextest,
    cargo expand|llvm-cov|tarpaulin|insta|machete|udeps|deny|audit|outdated|package|miri|fetch,
    cargo hack check|build|test|clippy,
    cargo generate-lockfile|locate-project|pkgid|version, rustc|rustfmt|rustdoc|cargo-clippy,
    rustup show|which, rustup toolchain|target|component list, wasm-pack|trunk|mdbook build|test,

    go build|test|vet|fmt|fix|generate|list|doc|clean|work, go mod tidy|verify|graph|why|init,
    go mod edit|vendor|download, go tool cover|pprof|trace|nm|objdump|vet|compile|test2json,
    go tool golangci-lint|staticcheck|goimports|gofumpt|gotestsum|stringer|mockgen|govulncheck,
    gofmt|gofumpt|goimports|golines|golint|golangci-lint|staticcheck|govulncheck|gotestsum|gopls,
    revive|errcheck|gosec|deadcode|dupl|gocyclo|benchstat|mockgen|mockery|stringer|ginkgo|protoc,
    sqlc generate|vet|compile, buf lint|build|format|generate|breaking, templ generate|fmt,
    goreleaser check|build,

    gcc|g++|cc|c++|clang|clang++|ld|ar|nm|objdump|readelf|otool|clang-format|clang-tidy|cppcheck,
    cmake|ctest|gcov|lcov|pkg-config|autoreconf|autoconf|automake, meson setup|compile|test,
    bazel|bazelisk|buck2 build|test|query|coverage, zig build|test|fmt,
    javac|kotlinc|ktlint|scalac|scalafmt|javap, dotnet build|test|format|clean|restore|new|list,
    swift build|test|format, swiftc|swiftlint|swiftformat|xcodebuild|xcodegen,
    dart|flutter analyze|test|format|build|fix, stack|cabal|dune build|test|runtest,
    rspec|rubocop|standardrb|srb|brakeman|cucumber|erb_lint, bundle check|list|show|info,
    phpunit|pest|phpstan|psalm|phpcs|phpcbf|php-cs-fixer|pint, composer validate|show|dump-autoload,

    shellcheck|shfmt|bats|hadolint|yamllint|actionlint|markdownlint|markdownlint-cli2|taplo|typos,
    sqlfluff|tflint|cloc|tokei|scc|pandoc|dot|pdflatex|latexmk|ast-grep|ctags, hugo build|server,
    terraform|tofu fmt|validate, helm lint|template, kustomize build, mise ls|tasks|current|which,
    docker|podman build, docker buildx build, docker-compose up|build|start|stop|restart|down,
    docker|podman compose up|build|start|stop|restart|down, gh pr checkout,
    nvm|fnm use|current|ls|list, pyenv|rbenv version|versions|which,

    mktemp|sort|jq|rg|diff|tree|file|base64|zcat|iconv|bc|yes|clear
"""

# They run the project's own tasks, each of which is judged by its name. See `names`.
# Every operand of these is a task.
TASK_LISTS = """
    make|gmake|just|task|rake|gradle|gradlew|mvn|mvnw|sbt|ant|lein|ninja|mage|invoke|inv|tox|nox,
    turbo|nx|gulp|grunt|run-s|run-p|npm-run-all, cmake --build
"""
# The first operand of these is a task or the project's own program, and the rest are its arguments.
TASKS = """
    npm run|run-script|start, pnpm|yarn|bun run, pnpm|yarn|bun, mise run|r, deno task|run, poe,
    composer run|run-script|test, cargo run|r|xtask|make, go|dotnet|swift|dart|zig run, java,
    lerna|moon run, mix|rails
"""
# What `pnpm WORD` and its kin do themselves, where WORD is otherwise a task.
NOT_TASKS = """
    pnpm|yarn|bun config|set|link|unlink|login|logout|global|env|setup|self-update|store|cache|npm,
    pnpm|yarn|bun create|init|owner|tag|team|access|plugin|node|x|pm|patch|rebuild|workspaces,
    pnpm|yarn|bun un|uni|unplug|dedupe|version|dist-tag|deprecate|import|fetch|adduser|patch-commit,
    pnpm|yarn|bun approve-builds|policies|star|unstar,
    mix deps.get|deps.update|archive*|escript.install|local*|hex*|cmd|eval|run,
    rails d|console|c|dbconsole|db|runner|r|credentials*
"""

# They change the files that they name, and do nothing else.
FILE_WRITERS = """
    touch|mkdir|rmdir|tee|chmod|mv|ln|patch|gzip|gunzip|bzip2|bunzip2|xz|unxz|zstd|zip|unzip|tar,
    dos2unix|unix2dos|uniq|xxd|yq|split
"""
# They write to their last operand, and read the others.
COPIERS = "cp|install|ditto"
DELETERS = "rm|unlink|trash|trash-put|rimraf"

# With one of these options, a program above does more than routine work.
UNLESS = {
    "cmake": "--install -E -P",
    **dict.fromkeys(("docker", "podman"), "--push --output -o --cache-to"),
    **dict.fromkeys(("venv", "virtualenv", "uv"), "--clear"),
    **dict.fromkeys(("gcc", "g++", "cc", "c++"), "-wrapper"),
    **dict.fromkeys(("make", "gmake"), "SHELL .SHELLFLAGS"),
    "dotnet": "install uninstall",
    "gotestsum": "--raw-command --post-run-command",
    "pytest": "--basetemp",
    "vite": "--emptyOutDir",
    "tar": "-P --absolute-names",
    "unzip": "-:",
    "xcodebuild": "-exportArchive -allowProvisioningUpdates",
    "go": "-modcache -vettool",
    "just": "-c --command",
    "git": "--unsafe-paths",
    "gh": "-f --force",
    "helm": "--post-renderer",
    "npm": "-g --global",
    "pnpm": "-g --global",
    "bun": "-g --global",
}

# The value of one of these is a file that a routine command writes.
OUTPUT_OPTIONS = """
    -o --output --out --outfile --outFile --out-file --output-file --outdir --outDir --out-dir
    --output-dir --output-directory --target-dir
"""

# The options that may come before a subcommand. With any other, Chips is not sure what runs.
_COMPOSE = "-fp= --file= --project-name= --profile= --progress= --ansi="
LEADING_OPTIONS = {
    "npm": "-sq -w= --silent --quiet --prefix= --workspace= --workspaces --if-present",
    "pnpm": "-rsw -CF= --recursive --silent --dir= --filter= --parallel --stream --if-present",
    "yarn": "-s --silent --cwd=",
    "bun": "--bun --silent --cwd= --filter=",
    "cargo": "-qv --quiet --verbose --locked --offline --frozen --color=",
    "go": "-C=",
    "uv": "-qv --quiet --directory= --project= --offline",
    "poetry": "-qvn -CP= --directory= --project=",
    "terraform": "-:chdir~",
    "docker compose": _COMPOSE,
    "podman compose": _COMPOSE,
    "docker-compose": _COMPOSE,
    "gh": "-R= --repo=",
    "kubectl": "-n= -A --namespace= --context= --all-namespaces",
    "helm": "-n= --namespace= --kube-context=",
    "aws": "--profile= --region= --output= --no-cli-pager",
    "gcloud": "--project= --format= --quiet",
    "systemctl": "--user --no-pager",
}

# Setting one of these sends a routine command somewhere else, or loads other code into it.
STEERING_VARIABLES = """
    HOME LD_* DYLD_* *_PROXY GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_EXEC_PATH GIT_TEMPLATE_DIR
    GIT_CONFIG* GH_HOST GH_CONFIG_DIR GITLAB_HOST DOCKER_HOST DOCKER_CONTEXT KUBECONFIG AWS_PROFILE
    AWS_ENDPOINT_URL* CURL_HOME DESTDIR PREFIX PGHOST PGSERVICE MYSQL_HOST DB_HOST
"""
