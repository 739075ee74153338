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


def test_what_an_inline_test_passes_is_no_call_of_the_product():
    assert describe(Mapped({"src/lib.rs": SOURCE}), "calls") == ["src/lib.rs#tests.check -> src/lib.rs#each"]
