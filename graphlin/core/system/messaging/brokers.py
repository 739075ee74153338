"""Kafka, RabbitMQ, SQS and NATS, by their mainstream clients."""

from functools import partial

from graphlin.core.system.data.calls import with_async
from graphlin.core.system.data.clients import ADDRESS_OPTIONS, Client
from graphlin.core.system.messaging.rules import CONSUMES, PUBLISHES, Act, Channel, at
from graphlin.core.system.rules import Argument

KAFKA, RABBITMQ, SQS, NATS = "kafka", "rabbitmq", "sqs", "nats"

_PYTHON_KAFKA = "kafka kafka.* aiokafka* confluent_kafka*"
_NODE_KAFKA = "kafkajs* @confluentinc/kafka-javascript*"
_SEGMENTIO, _SARAMA, _CONFLUENT_GO = "*/segmentio/kafka-go*", "*/sarama*", "*/confluent-kafka-go*"
_DOTNET_KAFKA = "*IProducer() *IConsumer() *ProducerBuilder()* *ConsumerBuilder()*"
_JAVA_KAFKA = "*KafkaProducer() *KafkaConsumer() org.apache.kafka.clients.*"
_BROKERS = Argument(None, "bootstrap_servers bootstrap.servers brokers Brokers BootstrapServers")
_TOPIC = "topic topics Topic GroupTopics TopicPartition"

_NODE_AMQP = "amqplib* amqp-connection-manager*"
_GO_AMQP = "*/streadway/amqp* */amqp091-go*"
_EXCHANGE_OR_QUEUE = (Argument(0, "exchange"), Argument(1, "routing_key routingKey"))
_amqp = partial(Act, written="*")

_AWS = "boto3* aioboto3* aiobotocore* aws-sdk* *SQS* *Sqs* *sqs*"
_QUEUE_URL = at(None, "QueueUrl queueUrl queue_url withQueueUrl")
_NATS = "nats nats.* @nats-io/* */nats.go* io.nats* NATS.* async_nats* *NatsConnection()"

CLIENTS = [
    Client(
        _PYTHON_KAFKA,
        "KafkaProducer KafkaConsumer AIOKafkaProducer AIOKafkaConsumer Producer Consumer",
        KAFKA,
        _BROKERS,
    ),
    Client(_NODE_KAFKA, "Kafka", KAFKA, _BROKERS),
    Client(f"{_SEGMENTIO} {_CONFLUENT_GO}", "NewReader NewWriter Writer NewProducer NewConsumer", KAFKA, _BROKERS),
    Client(_SARAMA, "NewSyncProducer NewAsyncProducer NewConsumer NewConsumerGroup NewClient", KAFKA, Argument(0)),
    Client("- Confluent.Kafka", "ProducerBuilder ConsumerBuilder", KAFKA, _BROKERS),
    Client("- org.apache.kafka.clients.*", "KafkaProducer KafkaConsumer", KAFKA, _BROKERS),
    Client("pika*", "BlockingConnection SelectConnection", RABBITMQ, Argument(None, "host")),
    Client("pika*", "ConnectionParameters URLParameters", RABBITMQ),
    Client(f"aio_pika {_NODE_AMQP} lapin.Connection", "connect connect_robust", RABBITMQ),
    Client(_GO_AMQP, "Dial DialConfig DialTLS", RABBITMQ),
    Client("- com.rabbitmq.client RabbitMQ.Client", "ConnectionFactory", RABBITMQ, Argument(None, "HostName Uri")),
    Client("*", "AddRabbitMQClient UsingRabbitMq", RABBITMQ, Argument(), written="*"),
    Client("@aws-sdk/client-sqs aws-sdk", "SQSClient SQS", SQS, Argument(None, "endpoint")),
    Client(_NATS, "connect Connect", NATS, Argument(0, f"servers {ADDRESS_OPTIONS}")),
]
CHANNELS = [
    Channel(_SEGMENTIO, "NewReader NewWriter Writer", Argument(None, _TOPIC)),
    Channel("aio_pika*", "declare_queue declare_exchange get_queue get_exchange", Argument(0, "name")),
    Channel(_AWS, "get_queue_by_name Queue", Argument(0, "QueueName url")),
]
ACTS = [
    Act(
        _PYTHON_KAFKA,
        "send send_and_wait produce",
        KAFKA,
        PUBLISHES,
        at(0, _TOPIC),
        written="*producer",
    ),
    Act(_PYTHON_KAFKA, "KafkaConsumer AIOKafkaConsumer", KAFKA, CONSUMES, at(0)),
    Act(
        f"{_PYTHON_KAFKA} {_NODE_KAFKA} {_JAVA_KAFKA} rdkafka*",
        "subscribe",
        KAFKA,
        CONSUMES,
        at(0, _TOPIC),
        written="*onsumer",
    ),
    Act(f"{_NODE_KAFKA} {_JAVA_KAFKA} rdkafka*", "send sendBatch", KAFKA, PUBLISHES, at(0, _TOPIC)),
    Act("*KafkaTemplate() *KafkaOperations()", "send", KAFKA, PUBLISHES, at(0, _TOPIC)),
    Act("- org.springframework.kafka.annotation", "KafkaListener", KAFKA, CONSUMES, at(None, _TOPIC)),
    Act("*StreamsBuilder()", "stream table", KAFKA, CONSUMES, at(0)),
    Act("*StreamsBuilder()* *KStream()*", "to", KAFKA, PUBLISHES, at(0)),
    Act("@nestjs/microservices.ClientKafka()", "emit send", KAFKA, PUBLISHES, at(0)),
    Act("@nestjs/microservices", "EventPattern MessagePattern", KAFKA, CONSUMES, at(0), if_configured=True),
    Act(_SEGMENTIO, "WriteMessages", KAFKA, PUBLISHES, at(None, _TOPIC)),
    Act(_SEGMENTIO, "ReadMessage FetchMessage", KAFKA, CONSUMES),
    Act(_SARAMA, "SendMessage SendMessages ProducerMessage", KAFKA, PUBLISHES, at(None, _TOPIC)),
    Act(_SARAMA, "Consume", KAFKA, CONSUMES, at(1)),
    Act(_SARAMA, "ConsumePartition", KAFKA, CONSUMES, at(0)),
    Act(f"{_CONFLUENT_GO} {_DOTNET_KAFKA}", "Produce ProduceAsync", KAFKA, PUBLISHES, at(0, _TOPIC)),
    Act(f"{_CONFLUENT_GO} {_DOTNET_KAFKA}", "Subscribe SubscribeTopics", KAFKA, CONSUMES, at(0)),
    _amqp(
        "*",
        f"basic_publish basicPublish {with_async('BasicPublish')}",
        RABBITMQ,
        PUBLISHES,
        _EXCHANGE_OR_QUEUE,
    ),
    _amqp(
        "*",
        f"basic_consume basic_get basicConsume basicGet {with_async('BasicConsume BasicGet')}",
        RABBITMQ,
        CONSUMES,
        at(0, "queue"),
    ),
    # Binding a queue is how a consumer asks for an exchange's messages.
    _amqp(
        "*",
        f"queue_bind queueBind bindQueue {with_async('QueueBind')}",
        RABBITMQ,
        CONSUMES,
        at(1, "exchange"),
    ),
    Act("aio_pika*default_exchange", "publish", RABBITMQ, PUBLISHES, at(1, "routing_key")),
    Act("aio_pika*", "publish", RABBITMQ, PUBLISHES),
    Act("aio_pika*", "consume iterator", RABBITMQ, CONSUMES),
    _amqp(_NODE_AMQP, "sendToQueue", RABBITMQ, PUBLISHES, at(0)),
    _amqp(_NODE_AMQP, "publish", RABBITMQ, PUBLISHES, _EXCHANGE_OR_QUEUE, written="*hannel *.ch"),
    _amqp(_NODE_AMQP, "consume", RABBITMQ, CONSUMES, at(0), written="*hannel *.ch"),
    Act(_GO_AMQP, "Publish", RABBITMQ, PUBLISHES, _EXCHANGE_OR_QUEUE),
    Act(_GO_AMQP, "PublishWithContext", RABBITMQ, PUBLISHES, (*at(1), *at(2))),
    Act(_GO_AMQP, "Consume", RABBITMQ, CONSUMES, at(0)),
    Act(_GO_AMQP, "ConsumeWithContext", RABBITMQ, CONSUMES, at(1)),
    Act(_GO_AMQP, "QueueBind", RABBITMQ, CONSUMES, at(2)),
    Act(
        "*RabbitTemplate() *AmqpTemplate()",
        "convertAndSend convertSendAndReceive send",
        RABBITMQ,
        PUBLISHES,
        _EXCHANGE_OR_QUEUE,
    ),
    Act("*RabbitTemplate() *AmqpTemplate()", "receive receiveAndConvert", RABBITMQ, CONSUMES, at(0)),
    Act(
        "- org.springframework.amqp.rabbit.annotation",
        "RabbitListener",
        RABBITMQ,
        CONSUMES,
        at(None, "queues bindings exchange value name"),
    ),
    Act("rhea*", "open_sender", RABBITMQ, PUBLISHES, at(0, "target address")),
    Act("rhea*", "open_receiver", RABBITMQ, CONSUMES, at(0, "source address")),
    Act("*/Azure/go-amqp*", "NewSender", RABBITMQ, PUBLISHES, at(1)),
    Act("*/Azure/go-amqp*", "NewReceiver", RABBITMQ, CONSUMES, at(1)),
    Act("*IPublishEndpoint() *IBus()", "Publish", RABBITMQ, PUBLISHES, if_configured=True),
    Act("*", "AddConsumer AddConsumers AddConsumersFromNamespaceContaining", RABBITMQ, CONSUMES, if_configured=True),
    Act("*SqsTemplate()", "send sendAsync", SQS, PUBLISHES, at(0)),
    Act("- io.awspring.*", "SqsListener", SQS, CONSUMES, at(0, "value queueNames")),
    Act("*AmazonSQS*", with_async("SendMessage sendMessage"), SQS, PUBLISHES, at(0, _QUEUE_URL[0].keywords)),
    Act("*AmazonSQS*", with_async("ReceiveMessage receiveMessage"), SQS, CONSUMES, at(0, _QUEUE_URL[0].keywords)),
    Act("aws_sdk_sqs*.send_message()*", "queue_url", SQS, PUBLISHES, at(0)),
    Act("aws_sdk_sqs*.receive_message()*", "queue_url", SQS, CONSUMES, at(0)),
    Act("*boto3*.Queue() *.get_queue_by_name()", "send_message send_messages", SQS, PUBLISHES),
    Act(_AWS, "send_message send_message_batch", SQS, PUBLISHES, _QUEUE_URL, keyword="QueueUrl"),
    Act("*boto*", "receive_message receive_messages", SQS, CONSUMES, _QUEUE_URL),
    Act(
        _AWS,
        "sendMessage sendMessageBatch SendMessage SendMessageBatch SendMessageCommand SendMessageBatchCommand",
        SQS,
        PUBLISHES,
        _QUEUE_URL,
    ),
    Act(_AWS, "receiveMessage ReceiveMessage ReceiveMessageCommand", SQS, CONSUMES, _QUEUE_URL),
    Act("sqs-consumer.Consumer", "create", SQS, CONSUMES, _QUEUE_URL),
    Act(_NATS, f"publish request {with_async('Publish Request')}", NATS, PUBLISHES, at(0, "subject")),
    Act(
        _NATS,
        f"subscribe queue_subscribe QueueSubscribe SubscribeSync {with_async('Subscribe')}",
        NATS,
        CONSUMES,
        at(0, "subject"),
    ),
]
