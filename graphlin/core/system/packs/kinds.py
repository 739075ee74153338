"""Every kind of rule that a pack may hold, by the name of its TOML table."""

from graphlin.core.system.data import rules as database
from graphlin.core.system.data.conventions import DatabaseConvention
from graphlin.core.system.data.drivers import SqlDriver
from graphlin.core.system.deployment import rules as deployment
from graphlin.core.system.grpc.rules import GrpcGeneratorRule
from graphlin.core.system.guards import GuardRule
from graphlin.core.system.loaded_files import LoadedFiles, LoadedModules
from graphlin.core.system.messaging import rules as messaging
from graphlin.core.system.packs.rules import OwnLibrary, Rule
from graphlin.core.system.requests import rules as http
from graphlin.core.system.routes import rules as routes
from graphlin.core.system.secrets import SecretCallRule, SecretCommandRule
from graphlin.core.system.settings import rules as settings
from graphlin.core.system.technologies import Technology
from graphlin.core.system.vendors import rules as vendors

KINDS: dict[str, type[Rule]] = {
    "library": OwnLibrary,
    "loaded_files": LoadedFiles,
    "loaded_modules": LoadedModules,
    "technology": Technology,
    "vendors.service": vendors.Vendor,
    "vendors.family": vendors.VendorFamily,
    "vendors.choice": vendors.VendorChoice,
    "vendors.setting": vendors.VendorSetting,
    "vendors.idioms": vendors.VendorIdioms,
    "secrets.call": SecretCallRule,
    "secrets.command": SecretCommandRule,
    "guards": GuardRule,
    "routes.router": routes.RouterRule,
    "routes.group": routes.GroupRule,
    "routes.set_prefix": routes.SetPrefixRule,
    "routes.mount": routes.MountRule,
    "routes.route": routes.RouteRule,
    "routes.method_filter": routes.MethodFilterRule,
    "routes.strip_prefix": routes.StripPrefixRule,
    "routes.handler_class": routes.HandlerClassRule,
    "routes.application": routes.ApplicationRule,
    "routes.global_prefix": routes.GlobalPrefixRule,
    "routes.module": routes.ControllerModuleRule,
    "routes.module_paths": routes.ModulePathsRule,
    "routes.controller": routes.ControllerRule,
    "routes.annotation": routes.RouteAnnotationRule,
    "routes.convention": routes.ConventionRule,
    "routes.token": routes.PathTokenRule,
    "routes.version": routes.VersionRule,
    "routes.openapi_controller": routes.OpenApiControllerRule,
    "routes.files": routes.FileRoutesRule,
    "routes.url_pattern": routes.UrlPatternRule,
    "routes.url_include": routes.UrlIncludeRule,
    "routes.viewset": routes.ViewsetRule,
    "routes.view": routes.GenericViewRule,
    "routes.view_decorator": routes.ViewDecoratorRule,
    "grpc.generator": GrpcGeneratorRule,
    "http.request": http.RequestRule,
    "http.client": http.HttpClientRule,
    "http.base_property": http.BasePropertyRule,
    "http.interface": http.HttpInterfaceRule,
    "http.annotation": http.RequestAnnotationRule,
    "http.generated_client": http.GeneratedClientRule,
    "settings.read": settings.SettingReadRule,
    "settings.source": settings.SettingSourceRule,
    "settings.module": settings.SettingsModuleRule,
    "settings.binding": settings.SettingsBindingRule,
    "settings.fields": settings.SettingsFieldsRule,
    "settings.environment": settings.EnvironmentFieldRule,
    "settings.automatic": settings.AutomaticSettingRule,
    "strings.function": settings.StringFunctionRule,
    "strings.holder": settings.ArgumentHolder,
    "database.client": database.DatabaseClient,
    "database.read": database.TableRead,
    "database.write": database.TableWrite,
    "database.table": database.NamedTable,
    "database.query": database.QueryStart,
    "database.field": database.ModelField,
    "database.model": database.ModelAnnotation,
    "database.model_base": database.ModelBase,
    "database.library_model": database.LibraryModel,
    "database.migration": database.MigrationStep,
    "database.schemas": database.SchemaNames,
    "database.sql": database.SqlCalls,
    "database.driver": SqlDriver,
    "database.convention": DatabaseConvention,
    "messaging.client": messaging.BrokerClient,
    "messaging.listener": messaging.BrokerListener,
    "messaging.publish": messaging.Publish,
    "messaging.consume": messaging.Consume,
    "messaging.topic": messaging.TopicObject,
    "messaging.declare": messaging.TopicDeclaration,
    "messaging.command": messaging.CommandCall,
    "messaging.names": messaging.MessagingNames,
    "messaging.broker": messaging.BrokerTraits,
    "messaging.setting": messaging.BrokerSetting,
    "messaging.task_queue": messaging.TaskQueue,
    "cache.read": messaging.CacheRead,
    "cache.write": messaging.CacheWrite,
    "deployment.project_type": deployment.ProjectType,
    "deployment.entry_file": deployment.EntryFile,
    "deployment.task_runner": deployment.TaskRunner,
    "deployment.proxy": deployment.LabelledProxy,
    "deployment.names": deployment.DeploymentNames,
}
