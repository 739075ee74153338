"""Tables of Rust's standard generic types and methods, used to follow a value through an `Option`, `Vec` or `Arc`."""

from graphlin.core.languages.rust.names import FUNCTION, PRIMITIVES, SLICE, TUPLE

STANDARD_CRATES = frozenset({"std", "core", "alloc", "proc_macro", "test"})
_PRELUDE = """AsMut AsRef Box Clone Copy Default DoubleEndedIterator Drop Eq Err ExactSizeIterator Extend Fn FnMut
FnOnce From FromIterator Future Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized
Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec drop size_of"""
PRELUDE = frozenset({*_PRELUDE.split(), *PRIMITIVES, FUNCTION, SLICE, TUPLE})

_POINTERS = """Box Future std.boxed.Box std.sync.Arc std.rc.Rc std.pin.Pin std.borrow.Cow std.future.Future std.cell.Ref
std.cell.RefMut std.cell.LazyCell std.sync.LazyLock std.sync.MutexGuard std.sync.RwLockReadGuard std.mem.ManuallyDrop
std.sync.RwLockWriteGuard once_cell.sync.Lazy parking_lot.MutexGuard tokio.sync.MutexGuard futures.future.BoxFuture
axum.Json axum.Form axum.Extension axum.extract.Json axum.extract.State axum.extract.Path axum.extract.Query
axum.extract.Extension actix_web.web.Data actix_web.web.Json actix_web.web.Path actix_web.web.Query rocket.State
activitypub_federation.config.Data"""
POINTERS = frozenset(_POINTERS.split())
"""Types that dereference to their first argument."""
MARKERS = frozenset({"Clone", "Copy", "Default", "Eq", "Ord", "PartialEq", "Send", "Sized", "Sync", "Unpin"})
"""Bounds that say nothing of what a value is."""

OPTION, RESULT, SEQUENCE, MAP, CELL, CONVERTIBLE = "Option", "Result", "Iterator", "HashMap", "Mutex", "Into"
"""The families of standard generic types. Each goes by the name of one of its members."""
ENTRY = "Entry"


def _grouped(**groups: str) -> dict[str, str]:
    """Build a table from each word to its group: `Map="HashMap BTreeMap"` maps both of those names to `"Map"`."""
    return {word: group for group, listed in groups.items() for word in listed.split()}


FAMILIES = _grouped(
    Option="Option",
    Iterator=f"""{SLICE} Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet IndexSet FxHashSet Iterator IntoIterator
    DoubleEndedIterator ExactSizeIterator Iter IterMut IntoIter Drain Stream Receiver UnboundedReceiver""",
    HashMap="HashMap BTreeMap IndexMap FxHashMap DashMap",
    Mutex="Mutex RwLock RefCell Cell OnceCell OnceLock Weak LocalKey",
    Into="Into AsRef AsMut Borrow",
    Entry="Entry",
) | {TUPLE: TUPLE}


_FALLIBLE = _grouped(
    item="unwrap expect unwrap_or unwrap_or_else unwrap_or_default unwrap_unchecked get_or_insert get_or_insert_with",
    same="as_ref as_mut as_deref as_deref_mut cloned copied take filter or or_else inspect inspect_err replace",
    option="ok",
    result="ok_or ok_or_else map_err context with_context wrap_err",
    items="iter iter_mut into_iter",
    mapped="map",
    returned="and_then map_or map_or_else",
)
METHODS = {
    OPTION: _FALLIBLE,
    RESULT: _FALLIBLE | _grouped(error="unwrap_err expect_err"),
    SEQUENCE: _grouped(
        items="""iter iter_mut into_iter par_iter into_par_iter drain rev skip take step_by filter skip_while take_while
        peekable cloned copied chain inspect by_ref fuse cycle to_vec as_slice as_mut_slice as_ref into_boxed_slice
        split_off sorted unique""",
        option="""first first_mut last last_mut get get_mut pop pop_front pop_back front back next next_back nth peek
        find min max min_by max_by min_by_key max_by_key recv try_recv""",
        item="remove swap_remove",
        mapped="map",
        flat_mapped="filter_map flat_map map_while",
        returned="find_map",
        flattened="flatten",
        enumerated="enumerate",
        zipped="zip",
        collected="collect",
    ),
    MAP: _grouped(
        option="get get_mut remove insert",
        items="values values_mut into_values",
        keys="keys into_keys",
        pairs="iter iter_mut into_iter drain",
        entry="entry",
    ),
    ENTRY: _grouped(item="or_insert or_insert_with or_default", same="and_modify"),
    CELL: _grouped(
        item="borrow borrow_mut get_or_init replace take",
        guard="lock read write try_lock try_read try_write into_inner get_mut",
        option="upgrade get",
        returned="with",
    ),
    CONVERTIBLE: _grouped(item="into as_ref as_mut borrow"),
}
"""The shape of each method's result, by family."""

KEEP_TYPE = frozenset({"clone", "to_owned", "borrow", "borrow_mut", "as_ref", "as_mut", "deref", "deref_mut", "by_ref"})
"""Methods that any type may have from a derive or a blanket impl, and that give the same type."""
KEEP_TEXT = frozenset({"to_string", "into", "as_str", "as_bytes", "into_owned"})
PASS_THROUGH = frozenset(
    {"String.from", "std.mem.take", "std.mem.replace", "std.cmp.min", "std.cmp.max", "std.thread.scope"}
)
"""Functions whose result is like their first argument."""
ON_ERROR = frozenset({"map_err", "or_else", "unwrap_or_else", "inspect_err"})
"""Methods of a result whose closure takes the error."""
FOLDS = frozenset({"fold", "try_fold", "scan"})

_NAMING = """default serialize_with deserialize_with skip_serializing_if getter from try_from into schema_with
value_parser parse_with function custom guard error_handler wrap"""
NAMING_KEYS = dict.fromkeys(_NAMING.split(), ("",)) | {"with": ("", "::serialize", "::deserialize")}
"""The keys of attributes whose value is a path, as in `#[serde(default = "port")]`, with the items under it."""
IMPLEMENTING = frozenset({"enum_dispatch"})
"""The attributes that implement the traits which they list for an enum."""
