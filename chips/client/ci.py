"""Which CI job is asking, from the variables that GitHub Actions and GitLab CI set."""

import os
from contextlib import suppress

# For each service: the variable that marks it, then each label's variables, in order of preference.
_SERVICES = {
    "GITHUB_ACTIONS": {
        "Repository": ["{GITHUB_REPOSITORY}"],
        "Branch": ["{GITHUB_HEAD_REF}", "{GITHUB_REF_NAME}"],
        "Commit": ["{GITHUB_SHA}"],
        "Job": ["{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}"],
        "Started by": ["{GITHUB_TRIGGERING_ACTOR}", "{GITHUB_ACTOR}"],
    },
    "GITLAB_CI": {
        "Repository": ["{CI_PROJECT_PATH}"],
        "Branch": ["{CI_COMMIT_REF_NAME}"],
        "Commit": ["{CI_COMMIT_SHA}"],
        "Job": ["{CI_JOB_URL}"],
        "Started by": ["{GITLAB_USER_LOGIN}"],
    },
}


def job_context() -> dict[str, str]:
    """Labelled facts for a card, or none outside CI."""
    labels = next((each for mark, each in _SERVICES.items() if os.environ.get(mark)), None)
    if not labels:
        return {}
    variables = {name: value for name, value in os.environ.items() if value}
    context: dict[str, str] = {}
    for label, templates in labels.items():
        for template in templates:
            with suppress(KeyError):
                context.setdefault(label, template.format_map(variables))
    return context
