"""The HTTP clients that Graphlin knows."""

from attrs import frozen

from graphlin.core.system.rules import Argument, Rule, RuleTable

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
_URL = Argument(0, "url uri requestUri")
_SECOND_URL = Argument(1, "url uri requestUri")
_METHOD_FIRST = Argument(0, "method")
_METHOD_OPTION = Argument(None, "method type")
_VERBS = "get post put patch delete head options"


@frozen
class Sends(Rule):
    url: Argument = _URL
    method: Argument | None = None
    """Without it, the method is the verb with which the nearest name in the call's chain begins."""
    default_method: str = ""


@frozen
class Based(Rule):
    """Makes a client whose requests are relative to an address."""

    base: Argument = _URL


_PYTHON = "requests requests.* httpx httpx.* aiohttp.ClientSession* locust.*.client"
_SCRIPT = "axios axios.* axios() ky ky.* got got.* superagent superagent.* needle request request-promise"
_INJECTED = "@angular/common/http.HttpClient() @nestjs/axios.HttpService() @nestjs/axios.HttpService().axiosRef"
_DOTNET = "*HttpClient() *HttpClientFactory().CreateClient() *.CreateClient()"

SENDS = RuleTable(
    [
        Sends(_PYTHON, _VERBS),
        Sends(f"{_PYTHON} urllib3*", "request stream", _SECOND_URL, _METHOD_FIRST),
        Sends("urllib.request", "urlopen Request", _URL, _METHOD_OPTION),
        Sends("- window globalThis self undici", "fetch $fetch useFetch", _URL, _METHOD_OPTION, "GET"),
        Sends("-", "node-fetch cross-fetch isomorphic-fetch axios ky got request", _URL, _METHOD_OPTION, "GET"),
        Sends("axios", "create()", _URL, _METHOD_OPTION, "GET"),
        Sends(f"{_SCRIPT} {_INJECTED} $ jQuery jquery", _VERBS),
        Sends(f"{_SCRIPT} $ jQuery jquery", "request ajax getJSON", _URL, _METHOD_OPTION, "GET"),
        Sends("http https", "get request", Argument(0, "hostname host"), _METHOD_OPTION),
        Sends("-", "EventSource", default_method="GET"),
        Sends("XMLHttpRequest()", "open", _SECOND_URL, _METHOD_FIRST),
        Sends("net/http net/http.Client() net/http.DefaultClient *resty*", "Get Post PostForm Head Put Patch Delete"),
        Sends("net/http", "NewRequest", _SECOND_URL, _METHOD_FIRST),
        Sends("net/http", "NewRequestWithContext", Argument(2), Argument(1)),
        Sends("*RestTemplate() *RestTemplateBuilder*.build()", "exchange", _URL, Argument(1)),
        Sends(
            "*RestTemplate() *RestTemplateBuilder*.build()",
            "getForObject getForEntity postForObject postForEntity postForLocation patchForObject put delete",
        ),
        Sends("*WebClient* *RestClient* *HttpRequest.newBuilder*", "uri"),
        Sends("*Request.Builder()*", "url"),
        Sends("*HttpRequest", "newBuilder"),
        Sends("- org.apache.*", "HttpGet HttpPost HttpPut HttpDelete"),
        Sends(_DOTNET, "GetAsync GetStringAsync GetStreamAsync GetFromJsonAsync PostAsync PostAsJsonAsync PutAsync"),
        Sends(_DOTNET, "PutAsJsonAsync PatchAsync PatchAsJsonAsync DeleteAsync"),
        Sends("- System.Net.Http", "HttpRequestMessage", _SECOND_URL, _METHOD_FIRST),
        Sends("reqwest reqwest.* ureq", _VERBS),
        # Proxies written in code: all their requests go to one address.
        Sends("http-proxy-middleware", "createProxyMiddleware", Argument(None, "target")),
        Sends("-", "express-http-proxy"),
        Sends("net/http/httputil", "NewSingleHostReverseProxy"),
    ]
)

BASES = RuleTable(
    [
        Based("axios ky got", "create extend", Argument(None, "baseURL prefixUrl")),
        Based("httpx", "Client AsyncClient", Argument(None, "base_url")),
        Based("aiohttp", "ClientSession", Argument(0, "base_url")),
        Based("*WebClient* *RestClient* *RestTemplateBuilder* *resty*", "create baseUrl rootUri SetBaseURL"),
        Based("- System.Net.Http", "HttpClient", Argument(None, "BaseAddress")),
    ]
)

DECLARED_CLIENTS = RuleTable(
    [Based("*", "FeignClient", Argument(0, "url name value")), Based("*", "HttpExchange", Argument(0, "url value"))]
)
"""Annotations on an interface whose methods are requests."""
_PATH = Argument(0, "value path url")
MAPPINGS = RuleTable([Sends("*", "GetMapping PostMapping PutMapping PatchMapping DeleteMapping RequestMapping", _PATH)])
"""Annotations on its methods. Anywhere else they make routes."""
DECLARED_REQUESTS = RuleTable(
    [
        Sends("- org.springframework.*", "GetExchange PostExchange PutExchange PatchExchange DeleteExchange", _PATH),
        Sends("- Refit", "Get Post Put Patch Delete", _PATH),
    ]
)
"""Annotations that make a method a request wherever they are."""
IMPLEMENTS = RuleTable([Rule("*RestService", "For")])
"""Makes a client for the interface that is its type argument."""
REGISTERS = ("AddHttpClient", "AddRefitClient")
