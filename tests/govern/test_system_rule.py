"""A rule about services, and an edit that takes a vote past its queue."""

import pytest

from graphlin.model.errors import UserError
from tests.govern.shop import Bench, edit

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
