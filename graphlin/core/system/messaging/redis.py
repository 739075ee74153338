"""Redis: keys are read and written, while lists, streams and channels carry messages."""

import re
from collections.abc import Iterator
from functools import partial

from graphlin.core.system.data.calls import with_async
from graphlin.core.system.data.clients import ADDRESS_OPTIONS, Client
from graphlin.core.system.messaging.rules import CONSUMES, PUBLISHES, READS, WRITES, Act, Channel, at
from graphlin.core.system.rules import Argument, Rule, RuleTable

REDIS = "redis"
_PYTHON = "redis* aioredis* valkey* flask_redis* django_redis*"
_NODE = "ioredis* iovalkey* @redis/client* @upstash/redis* @vercel/kv*"
_GO = "*/go-redis* */redis/rueidis*"
_CLIENTS = f"{_PYTHON} {_NODE} *Jedis* io.lettuce* deadpool_redis* bb8_redis* fred.*"
_ADDRESS = Argument(0, f"{ADDRESS_OPTIONS} socket redis Addr Addrs")
_READING = """Get MGet GetRange StrLen Exists TTL Keys Scan HGet HGetAll HMGet HKeys HVals HLen HExists HScan SMembers
    SIsMember SCard SRandMember SInter SUnion ZRange ZRevRange ZRangeByScore ZRangeWithScores ZRevRangeWithScores ZScore
    ZRank ZRevRank ZCard ZCount PFCount GetBit BitCount XRange XLen LLen"""
_WRITING = """Set SetEx SetEX SetNX PSetEx MSet GetSet GetDel Del Delete Unlink Expire PExpire ExpireAt Incr IncrBy
    IncrByFloat Decr DecrBy HSet HMSet HSetNX HDel HIncrBy SAdd SRem SPop ZAdd ZRem ZIncrBy ZRemRangeByScore PFAdd
    SetBit LSet LRem LTrim FlushDB FlushAll"""
_COMMANDS = (
    (READS, _READING, False),
    (WRITES, _WRITING, False),
    (READS, "LRange LIndex", True),
    (PUBLISHES, "LPush RPush LPushX RPushX Publish XAdd", True),
    (CONSUMES, "LPop RPop BLPop BRPop RPopLPush BRPopLPush LMove BLMove Subscribe PSubscribe", True),
)
_KEY = "name keys key channel src Stream"


def _spellings(commands: str) -> str:
    """From Go's `BLPop`: `blPop` in Node, and `blpop` elsewhere."""
    return " ".join(
        {
            spelling: None
            for name in commands.split()
            for spelling in (
                name,
                name.lower(),
                name.upper(),
                re.sub(r"^[A-Z]+(?=[A-Z][a-z])|^[A-Z]", lambda start: start[0].lower(), name),
                name[:2].lower() + name[2:],
                re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower(),
            )
        }
    )


def _commands() -> Iterator[Act]:
    for relation, commands, is_named in _COMMANDS:
        # Go passes a context first, and for a blocking pop a timeout too. Numbers name no key.
        yield Act(_GO, commands, REDIS, relation, (*at(0, _KEY), *at(1), *at(2)) if is_named else ())
        topic = (*at(0, _KEY), *at(1)) if is_named else ()
        yield Act(
            _CLIENTS,
            _spellings(commands),
            REDIS,
            relation,
            topic,
            written="*redis *redis_client *redisClient",
        )


_exchange = partial(Act, "*IDatabase* *GetDatabase()* *ISubscriber* *GetSubscriber()* StackExchange.Redis*")
_spring = partial(Act, "*RedisTemplate* *ValueOperations* *HashOperations* *ListOperations* *SetOperations*")
_CACHES = "*IDistributedCache() django.core.cache.cache* flask_caching.Cache()"

CLIENTS = [
    Client(
        _PYTHON,
        "Redis StrictRedis from_url ConnectionPool RedisCluster FlaskRedis create_redis_pool Valkey",
        REDIS,
        _ADDRESS,
    ),
    Client("redis* @redis/client", "createClient", REDIS, Argument(None, _ADDRESS.keywords)),
    Client(_NODE, "Redis Cluster default", REDIS, _ADDRESS),
    Client("-", "ioredis iovalkey", REDIS, _ADDRESS),
    Client(_GO, "NewClient NewClusterClient NewUniversalClient NewFailoverClient", REDIS, _ADDRESS),
    Client("*/redigo/redis", "Dial", REDIS, Argument(1)),
    Client("- redis.clients.jedis", "Jedis JedisPool JedisPooled", REDIS),
    Client("*RedisClient redis.Client", "create open", REDIS),
    Client("*ConnectionMultiplexer", "Connect ConnectAsync", REDIS),
    Client(
        "*",
        "AddStackExchangeRedisCache AddDistributedRedisCache AddRedisClient AddRedisDistributedCache",
        REDIS,
        Argument(),
        written="*",
    ),
    Client("bullmq bull", "Queue Worker default", REDIS, Argument(None, _ADDRESS.keywords)),
    Client("@nestjs/bull*.BullModule", "forRoot", REDIS, _ADDRESS),
]
BY_COMMAND = RuleTable([Rule("*/redigo/redis*", "Do Send"), Rule("redis*", "cmd execute_command")])
"""Their first argument is the command."""
CHANNELS = [
    Channel("bullmq bull", "Queue default", Argument(0)),
    Channel("-", "bull @InjectQueue", Argument(0)),
    Channel("rq", "Queue", Argument(0, "name")),
]
ACTS = [
    *_commands(),
    Act(_CLIENTS, "xread xreadgroup xRead xReadGroup", REDIS, CONSUMES),
    Act(_GO, "XRead XReadGroup", REDIS, CONSUMES, at(None, "Streams")),
    _exchange(
        with_async(
            "StringGet HashGet HashGetAll HashExists KeyExists SetMembers SetContains SortedSetRangeByRank "
            "SortedSetRangeByScore SortedSetScore ListLength StringGetLease"
        ),
        REDIS,
        READS,
    ),
    _exchange(
        with_async(
            "StringSet StringIncrement StringDecrement HashSet HashDelete HashIncrement KeyDelete KeyExpire SetAdd "
            "SetRemove SortedSetAdd SortedSetRemove SortedSetIncrement ListTrim ListRemove"
        ),
        REDIS,
        WRITES,
    ),
    _exchange(with_async("ListRange"), REDIS, READS, at(0)),
    _exchange(with_async("ListLeftPush ListRightPush Publish StreamAdd"), REDIS, PUBLISHES, at(0)),
    _exchange(
        with_async("ListLeftPop ListRightPop ListRightPopLeftPush Subscribe StreamRead StreamReadGroup"),
        REDIS,
        CONSUMES,
        at(0),
    ),
    _spring("get multiGet hasKey entries members isMember keys score", REDIS, READS),
    _spring("range", REDIS, READS, at(0)),
    _spring("set setIfAbsent put putAll add delete remove increment decrement expire", REDIS, WRITES),
    _spring("leftPush rightPush convertAndSend", REDIS, PUBLISHES, at(0)),
    _spring("leftPop rightPop", REDIS, CONSUMES, at(0)),
    Act("*RedisMessageListenerContainer()", "addMessageListener", REDIS, CONSUMES, at(1)),
    Act(_CACHES, f"{with_async('Get GetString')} get get_many get_or_set", REDIS, READS, if_configured=True),
    Act(
        _CACHES,
        f"{with_async('Set SetString Remove')} set add set_many delete delete_many incr clear",
        REDIS,
        WRITES,
        if_configured=True,
    ),
    Act("org.springframework.cache.annotation", "Cacheable", REDIS, READS, if_configured=True),
    Act("org.springframework.cache.annotation", "CachePut CacheEvict", REDIS, WRITES, if_configured=True),
    Act("bullmq.Queue() bull() bull.*() @InjectQueue", "add addBulk upsertJobScheduler", REDIS, PUBLISHES),
    Act("bull() bull.*()", "process", REDIS, CONSUMES),
    Act("bullmq @nestjs/bullmq @nestjs/bull", "Worker Processor", REDIS, CONSUMES, at(0, "name")),
    Act("rq.Queue()", "enqueue enqueue_call enqueue_in enqueue_at", REDIS, PUBLISHES, written="*queue"),
    Act("*/asynq*", "Enqueue EnqueueContext", REDIS, PUBLISHES),
    Act("*/asynq*", "HandleFunc Handle", REDIS, CONSUMES),
    Act("rq", "Worker", REDIS, CONSUMES, at(0, "queues")),
]
