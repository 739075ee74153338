"""Every kind of rule that a pack may hold, by the name of its TOML table."""

from graphlin.core.system.deployment import rules as deployment
from graphlin.core.system.own_libraries import OwnLibrary
from graphlin.core.system.requests import rules as http
from graphlin.core.system.technologies import Technology

KINDS: dict[str, type] = {
    "library": OwnLibrary,
    "technology": Technology,
    # Routes and requests.
    "http.request": http.RequestRule,
    "http.client": http.HttpClientRule,
    "http.base_property": http.BasePropertyRule,
    "http.interface": http.HttpInterfaceRule,
    "http.annotation": http.RequestAnnotationRule,
    "http.generated_client": http.GeneratedClientRule,
    # Settings.
    # Tables.
    # Messaging.
    # Deployment.
    "deployment.framework": deployment.AppFramework,
    "deployment.project_type": deployment.ProjectType,
    "deployment.entry_file": deployment.EntryFile,
    "deployment.task_runner": deployment.TaskRunner,
    "deployment.proxy": deployment.LabelledProxy,
    "deployment.names": deployment.DeploymentNames,
}
