from tests.extraction.cases import describe
from tests.support.linking import Mapped

SOURCE = """
pub fn each(visit: impl Fn()) { visit() }

#[cfg(not(test))]
fn real() {}

#[cfg(all(unix, test))]
struct Fake;

#[tokio::test]
async fn alone() {}

#[cfg(test)]
mod tests {
    fn probe() {}
    fn check() { super::each(probe); }
}
"""


def test_rust_test_code_is_marked_within_a_product_file():
    nodes, _, _ = Mapped({"src/lib.rs": SOURCE}).content
    marked = {node.name for node in nodes if node.details.get("role") == "test"}
    assert marked == {"Fake", "alone", "tests.probe", "tests.check"}


def test_a_file_is_test_code_while_it_is_declared_for_tests_alone():
    def marked():
        return {node.path for node in mapped.content[0] if node.details.get("role") == "test"}

    mapped = Mapped({"src/lib.rs": "#[cfg(test)]\nmod fakes;\nmod real;", "src/real.rs": ""})
    mapped.edit({"src/fakes.rs": "mod clock;", "src/fakes/clock.rs": ""})
    assert marked() == {"src/fakes.rs", "src/fakes/clock.rs"}
    mapped.edit({"src/lib.rs": "mod fakes;\nmod real;"})
    assert marked() == set()


def test_what_an_inline_test_passes_is_no_call_of_the_product():
    assert describe(Mapped({"src/lib.rs": SOURCE}), "calls") == ["src/lib.rs#tests.check -> src/lib.rs#each"]
