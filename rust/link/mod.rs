//! Links Python files. `graphlin/core/link`, with Python's resolver, is the specification, module for module.
//!
//! This leaves out what only other languages use. A file that it declines is linked by that one.

mod calls;
mod containers;
mod decode;
mod dialect;
mod edges;
mod evaluator;
mod facts;
mod generics;
mod locator;
mod members;
mod outline;
mod project;
mod reach;
mod report;
mod resolver;
mod values;

use std::panic::{AssertUnwindSafe, catch_unwind};

use bumpalo::Bump;

use crate::facts::CallKind;
use evaluator::{Evaluator, MAX_BYTES};
use facts::File;
use outline::Outline;
use project::{Batch, Files};
pub use project::{Encoded, Project};
pub use report::Report;
use values::Site;

/// Enough for the deepest expression that a walker gives, and for the evaluator's own limits.
pub const STACK_BYTES: usize = 64 << 20;
const FIRST_ARENA_BYTES: usize = 4 << 20;

/// Passes over each path that is no Python module.
pub fn link(project: &Project, paths: Vec<String>) -> Vec<(String, Report)> {
    let (facts_arena, mut arena) = (Bump::new(), Bump::with_capacity(FIRST_ARENA_BYTES));
    let (batch, unused) = (Batch::new(project, &facts_arena), arena.allocated_bytes());
    let reports = paths.into_iter().filter_map(|path| {
        arena.reset();
        if arena.allocated_bytes() != unused {
            // Whether a file is declined must not depend on what came before it.
            arena = Bump::with_capacity(FIRST_ARENA_BYTES);
        }
        let report = link_one(&batch, batch.get(&path).filter(|file| !file.is_skipped)?, &arena);
        (!batch.is_spoilt.get()).then_some((path, report))
    });
    reports.collect()
}

fn link_one(files: &dyn Files, file: File, arena: &Bump) -> Report {
    let mut evaluator = Evaluator::new(arena, &files.project().dialect, files, file);
    let linked = catch_unwind(AssertUnwindSafe(|| {
        let sites = (0..file.calls.len()).map(|index| (index, Site::new(file, index, None)));
        let explicit = sites.filter(|(_, site)| site.call.kind != CallKind::Implicit);
        let reached: Vec<_> = explicit.map(|(index, site)| (index, (site, evaluator.callees(site)))).collect();
        let links = edges::link_file(&mut evaluator, file, reached.iter().map(|each| each.1));
        let outline = Outline::of(file, &reached, &links);
        (!evaluator.has_given_up && outline.name_bytes() <= MAX_BYTES).then_some((links, outline))
    }));
    report::report(linked.ok().flatten(), &evaluator.project.reads)
}
