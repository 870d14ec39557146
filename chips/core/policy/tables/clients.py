"""Programs that talk to a service, and the commands with which they only look."""

READS = """
    gh pr view|list|ls|diff|checks|status, gh issue view|list|ls|status, gh run view|list|ls|watch,
    gh repo|release|workflow|ruleset|project view|list|ls, gh label|cache list|ls, gh search,
    gh status|version, gh auth status,
    glab mr view|list|diff, glab issue|release|repo view|list, glab ci status|list|trace,

    kubectl get|describe|logs|top|explain|version|api-resources|api-versions|events,
    kubectl config current-context|get-contexts, kubectl rollout status|history, kubectl auth can-i,
    helm list|ls|history|version|search|show, helm repo list,

    docker|podman ps|images|version|info|logs|stats|top|port,
    docker|podman volume|network|image|container|context ls|list, docker|podman system df,
    docker|podman compose ps|logs|ls|images|top|version, docker-compose ps|logs|images|top|version,

    aws * describe-*|list-*, aws s3 ls, aws sts get-caller-identity,
    aws logs tail|filter-log-events|get-log-events,
    gcloud projects|config|auth|services|functions|builds list, gcloud projects describe,
    gcloud compute instances|disks|zones|regions|networks|images|addresses|firewall-rules list,
    gcloud container clusters|images list, gcloud run services|revisions|jobs list,
    gcloud sql instances|databases list, gcloud storage ls, gcloud storage buckets list,
    gcloud logging read, gsutil ls|du,
    az account|group|resource|vm|aks|acr|webapp|functionapp|disk list|show,
    az storage account|container list|show, az network vnet|nsg|public-ip list|show,
    fly|flyctl status|logs|releases, fly|flyctl apps|machine list, vercel ls|list|whoami,
    heroku ps|logs|releases, terraform|tofu version, terraform|tofu state|workspace list,

    npm|pnpm view|info|search|whoami, pip|pip3 index versions, cargo search|info,
    brew list|info|search|outdated|deps, conda list, conda env list, apt list|show|search,
    systemctl status|is-active|is-enabled|list-units, launchctl list
"""

# Other options of these programs name a server, a program to run or a place to write, so they read
# only with the options listed, and with no address among their arguments.
ONLY = {
    "kubectl": """-Awfp -nolLc= --namespace= --context= --all-namespaces --output= --selector=
        --field-selector= --label-columns= --show-labels --show-kind --sort-by= --no-headers --watch
        --ignore-not-found --container= --all-containers --containers --follow --previous --tail=
        --since= --since-time= --timestamps --prefix --recursive --client --short --for= --types=
        --revision= --timeout= --request-timeout= --list --as= --namespaced --api-group= --help""",
    "helm": """-Aaq -nol= --namespace= --kube-context= --all --all-namespaces --output= --short
        --max= --filter= --deployed --failed --pending --versions --version= --devel --help""",
    "docker podman docker-compose": """-aqlstfv -n= --all --quiet --latest --size --filter=
        --format= --no-trunc --digests --follow --tail= --since= --until= --timestamps --no-stream
        --no-color --no-log-prefix --services --status= --short --verbose --last= --help""",
    "npm pnpm": "--json --long --parseable --help",
    "pip pip3": "--pre --json --help",
    "cargo": "-qv --limit= --quiet --verbose --help",
    "brew": "-1v --versions --formula --cask --json --installed --tree --desc --verbose --help",
    "conda": "-e -n= --name= --json --export --explicit --help",
    "apt": "-a --installed --upgradable --all-versions --names-only --help",
    "systemctl": """-alq -nt= --user --no-pager --all --full --quiet --lines= --type= --state=
        --failed --no-legend --help""",
    "fly flyctl heroku": "-tj -an= --app= --json --tail --no-tail --num= --all --help",
    "vercel": "--prod --scope= --help",
    "terraform tofu": "-:json -:id= -:help",
}
# A word after one of their reads is a further subcommand, as in `heroku ps restart`.
NO_OPERANDS = "fly flyctl heroku"
# These have too many options to list. With one of the following, a read opens a browser, writes,
# shows a token or goes to another server.
UNLESS = {
    "gh": "-w --web -t --show-token",
    "glab": "-w --web",
    "aws": "--endpoint-url --cli-input-json --cli-input-yaml --debug --ca-bundle --no-verify-ssl",
    "gcloud": "--flags-file --log-http",
    "az": "--debug",
}

# For these programs, a word that holds one of SECRET_WORDS asks for something with secrets in it.
KEEP_SECRETS = "kubectl aws gcloud az"
SECRET_WORDS = """
    secret password credential token access-key api-key list-functions list-versions-by-function
    describe-task-definition describe-instance-attribute describe-launch describe-user-pool-client
    describe-vpn-connections describe-configuration-settings describe-service$
"""

# How many words after the program make its subcommand, where that is not one.
SUBCOMMAND_WORDS = {"gh": 2, "glab": 2, "aws": 2, "az": 4, "gcloud": 4}

# They run the SQL that they are given. The first kind opens a file, and the second a connection.
DATABASE_FILES = "sqlite3 duckdb"
DATABASE_SERVERS = "psql mysql mariadb sqlcmd"

CURL_OPTIONS = (
    "-sSfLiIvkNgG46O -XHdFTomwAebur= --silent --show-error --fail --fail-with-body --location"
    " --include --head --verbose --insecure --no-buffer --globoff --get --compressed --http1.1"
    " --http2 --no-progress-meter --remote-name --retry-connrefused --retry-all-errors --request="
    " --header= --data= --data-raw= --data-binary= --data-urlencode= --json= --form= --url="
    " --upload-file= --output= --max-time= --connect-timeout= --retry= --retry-delay= --user="
    " --write-out= --user-agent= --referer= --cookie= --range= -D= --dump-header="
)
CURL_BODY_OPTIONS = "-d -F --data --data-raw --data-binary --data-urlencode --json --form"
WGET_OPTIONS = (
    "-qSc -:nv -OTt= --quiet --spider --server-response --continue --no-verbose --timeout="
    " --tries= --output-document= --header= --method= --post-data="
)
HTTPIE_OPTIONS = "-bhvjf -p= --body --headers --verbose --json --form --check-status --ignore-stdin"
FORGE_API_OPTIONS = (
    "-i -XfFHqtp= --include --paginate --slurp --silent --verbose --method= --field= --raw-field="
    " --header= --jq= --template= --preview= --cache= --input="
)
