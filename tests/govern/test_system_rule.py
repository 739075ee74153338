"""A rule about services, and an edit that takes a vote past its queue."""

import pytest

from graphlin.core.govern.rules import parse_rules
from graphlin.core.govern.violations import judge
from graphlin.model.errors import UserError
from tests.govern.shop import Bench, edit
from tests.support.linking import Mapped

QUEUED = 'redis.Redis(host="redis").rpush("votes", choice)'
DIRECT = 'psycopg.connect(host="db").execute("INSERT INTO votes VALUES (%s)", [choice])'
POLL = {
    "compose.yaml": "services:\n  vote: {build: ./vote}\n  redis: {image: redis}\n  db: {image: postgres}\n",
    "vote/app.py": f"import psycopg\nimport redis\n\n\ndef cast(choice):\n    {QUEUED}\n",
    "graphlin.toml": '[[forbid]]\nfrom = "service:vote"\nto = "datastore:db"\nreason = "Votes go through the queue"\n',
}


def test_patch_refuses_the_edit_and_once_it_is_made_by_hand_diff_and_check_cite_its_line(project):
    project.write(POLL).commit()
    bench = Bench(project)
    with pytest.raises(UserError, match=r"vote/app\.py:6: in vote, cast writes table votes"):
        bench.patch(bench.open("vote/app.py"), edit("vote/app.py", QUEUED, DIRECT))
    project.write({"vote/app.py": POLL["vote/app.py"].replace(QUEUED, DIRECT)})
    report = project.run("diff").stdout
    assert "- vote no longer publishes to redis  was vote/app.py:6" in report
    assert "+ vote now writes table votes  vote/app.py:6" in report
    assert "Votes go through the queue  vote/app.py:6" in report
    assert "vote/app.py:6: in vote, cast writes table votes" in project.run("check", status=1).stdout


SHOP = {
    "compose.yaml": "services: {shop: {build: .}}",
    "schema.sql": "CREATE TABLE users (id int); CREATE TABLE orders (buyer int REFERENCES users);",
    "jobs/mail.py": 'from domain.sale import app\n\n@app.task(name="mail")\ndef send(): ...\n',
    "domain/sale.py": "import celery, requests\napp = celery.Celery()\n\ndef sell():\n"
    '    app.send_task("mail")\n    requests.post("https://hooks.slack.com/sold")\n',
}


@pytest.mark.parametrize(
    ("source", "target", "broken"),
    [
        ("path:domain/**", "path:jobs/**", 0),
        ("path:domain/**", "job:mail", 1),
        ("*", "table:users", 0),
        ("table:orders", "table:users", 1),
        ("path:domain/**", "external:hooks.slack.com", 1),
        ("path:domain/**", "external:*.slack.com", 1),
        ("path:domain/**", "hooks.slack.com", 1),
    ],
)
def test_which_rules_a_job_a_foreign_key_and_a_vendors_host_break(source, target, broken):
    rules = parse_rules({"layers": [target, source], "forbid": [{"from": source, "to": target}]})
    found = [each.rule for each in judge(Mapped(SHOP).graph, rules).violations if each.rule != "orphans"]
    assert sorted(found) == ["forbid-1", "layers"] * broken
