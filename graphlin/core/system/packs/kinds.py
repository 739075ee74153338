"""Every kind of rule that a pack may hold, by the name of its TOML table."""

from graphlin.core.system.data.calls import ArgumentHolder
from graphlin.core.system.deployment import rules as deployment
from graphlin.core.system.messaging import rules as messaging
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
    "argument_holder": ArgumentHolder,
    "messaging.client": messaging.BrokerClient,
    "messaging.publish": messaging.Publish,
    "messaging.consume": messaging.Consume,
    "messaging.topic": messaging.TopicObject,
    "messaging.declare": messaging.TopicDeclaration,
    "messaging.command": messaging.CommandCall,
    "messaging.wrapper": messaging.TopicWrapper,
    "messaging.not_topic": messaging.NotTopic,
    "messaging.broker": messaging.BrokerTraits,
    "messaging.setting": messaging.BrokerSetting,
    "messaging.task_queue": messaging.TaskQueue,
    "messaging.convention": messaging.MessagingConvention,
    "cache.read": messaging.CacheRead,
    "cache.write": messaging.CacheWrite,
    # Deployment.
    "deployment.framework": deployment.AppFramework,
    "deployment.project_type": deployment.ProjectType,
    "deployment.entry_file": deployment.EntryFile,
    "deployment.task_runner": deployment.TaskRunner,
    "deployment.proxy": deployment.LabelledProxy,
    "deployment.names": deployment.DeploymentNames,
}
