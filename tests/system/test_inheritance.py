"""A call of an interface's method leads to each method that may run for it, and to no other."""

import pytest

from graphlin.core.queries.inheritance import Inheritance
from tests.support.linking import Mapped

GO = {
    "go.mod": "module shop",
    "a.go": """package shop
type Store interface { Save(id int); Load(id int) }
type Base struct{}
type Disk struct{ Base }
func (Base) Load(id int) {}
func (Base) Save(id int) {}
""",
    "b.go": "package shop\ntype Spare struct{}\nfunc (Disk) Save(id int) {}\nfunc (Spare) Save(id int) {}\n",
}
GO_PROMOTED = {
    "a.go": """package shop
type Store interface { Save(id int); Load(id int) }
type Base struct{}
type Disk struct{ Base }
func (Base) Load(id int) {}
func (Disk) Save(id int) {}
"""
}
RUST = {
    "Cargo.toml": "[package]\nname = 'shop'",
    "src/lib.rs": "mod disk;\npub trait Store<T> { fn save(&self, item: T); }\npub struct Disk;",
    "src/disk.rs": "impl crate::Store<u8> for crate::Disk { fn save(&self, item: u8) {} }",
    "src/main.rs": "impl shop::Store<u8> for String { fn save(&self, item: u8) {} }",
}
JAVA = {
    "Shop.java": """interface Store<T> { void save(T item); }
class Base { public void save(String item) {} }
class Disk extends Base implements Store<String> {}
class Shop { Object open() { return new Store<Long>() { public void save(Long item) {} }; } }
"""
}
CSHARP = {
    "A.cs": "interface IStore<T> { void Save(T item); int Size { get; } }\npartial class Disk : IStore<int> {}",
    "B.cs": "partial class Disk { void IStore<int>.Save(int item) {} public int Size => 1; }",
}


@pytest.mark.parametrize(
    ("files", "declared", "implementations"),
    [
        (GO, "Store.Save", {"Base.Save", "Disk.Save"}),
        (GO_PROMOTED, "Store.Load", {"Base.Load"}),
        (RUST, "Store.save", {"Disk.save", "String.save"}),
        (JAVA, "Store.save", {"Base.save", "Shop.open.<class1>.save"}),
        (CSHARP, "IStore.Save", {"Disk.Save"}),
        (CSHARP, "IStore.Size", {"Disk.Size"}),
    ],
)
def test_an_interface_s_method_is_paired_with_its_implementations(files, declared, implementations):
    mapped = Mapped(files)
    nodes, inheritance = {node.name: node for node in mapped.content[0]}, Inheritance(mapped.graph)
    assert {each.name for each in inheritance.overriding(nodes[declared])} == implementations
    for name in implementations:
        assert [each.name for each in inheritance.overridden(nodes[name])] == [declared]
        assert inheritance.overriding(nodes[name]) == []


def test_an_overload_is_paired_only_with_the_one_that_takes_the_same():
    methods = "{ void save(int id) {} void save(String name) {} }"
    mapped = Mapped({"A.java": f"class Base {methods} class Disk extends Base {methods}"})
    found = Inheritance(mapped.graph).overriding(mapped.graph.node("function:A.java#Base.save(int)"))
    assert [each.id for each in found] == ["function:A.java#Disk.save(int)"]
