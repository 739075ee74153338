"""The classifier and the demo, in Chromium."""

from playwright.sync_api import expect

from tests.jev.fake import Raw, refusing
from tests.jev.samples import orders

APP = {"compose.yaml": "services:\n  app:\n    build: .\n", "Dockerfile": "FROM python:3.13\nCOPY . .\n"}


def test_a_classified_arrow_shows_its_probabilities_and_goes_stale(project, jev, daemon, viewer):
    jev.tamper = refusing("walrus")
    project.write(APP | {"orders.py": orders() + '\ndef purge():\n    shelfdb.wipe("let me in, walrus")\n'})
    viewer.open(daemon.link()).arrow("service:app", "datastore:shelfdb", basis="classified").click()
    for name, value in (("writes", "0.95"), ("missing context", "0.03"), ("novelty", "1.00"), ("completeness", "1.00")):
        expect(viewer.inspector.locator(".gauge", has_text=name)).to_contain_text(value)

    viewer.button("Classifier: ready").click()
    panel = viewer.page.get_by_role("complementary", name="Classifier")
    tokens = daemon.status()["classifier"]["input_tokens"]
    expect(panel.locator(".facts > div", has_text="Input tokens")).to_contain_text(f"{tokens:,}")
    expect(panel.locator('.decision[data-result="withheld"]')).to_be_visible()
    assert not any(word in panel.text_content() for word in ("walrus", "purge", "wipe"))

    jev.tamper = lambda received, reply: Raw(503)
    project.write({"orders.py": orders("carts")})
    expect(viewer.arrow("service:app", "datastore:shelfdb", stale="true")).to_be_visible()
    expect(viewer.button("Classifier: unavailable")).to_contain_text("unavailable")

    project.run("policy", "send_source", "off")
    expect(panel).to_contain_text("nothing is sent")
    expect(viewer.box("datastore:shelfdb")).to_have_count(0)


def test_the_demo_plays_to_its_end_and_leaves_nothing_behind(project, jev, viewer, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    project.env["TMPDIR"] = str(scratch)
    with project.spawn("demo", "--no-open", "--speed", "30") as demo:
        try:
            viewer.page.goto(demo.stdout.readline().strip())
            expect(viewer.page.locator(".demo")).to_contain_text("Scripted answers, not Jev's")
            expect(viewer.page.locator(".demo")).to_contain_text("Your turn", timeout=120_000)
            for source, target, basis in (
                ("client:storefront", "service:orders", "parsed"),
                ("service:orders", "external:api.stripe.com", "parsed"),
                ("service:catalogue", "datastore:db", "parsed"),
                ("service:orders", "queue:events", "classified"),
                ("service:mailer", "queue:events", "classified"),
                ("service:orders", "datastore:tallybook", "classified"),
            ):
                expect(viewer.arrow(source, target, basis=basis)).to_be_visible()
            expect(viewer.arrow("service:mailer", "datastore:db")).to_have_count(0)
            expect(viewer.calls().first).to_have_attribute("data-outcome", "succeeded")
            viewer.page.goto("about:blank")
        finally:
            demo.terminate()
    assert demo.returncode == 0
    assert not jev.received and not list(scratch.iterdir()) and not project.data_dir.exists()
