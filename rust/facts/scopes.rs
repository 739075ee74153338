//! Which bindings of a variable can reach each use of it, where a variable's scope is its whole function.
//! See `graphlin/core/extract/scopes.py`.

use std::mem::{replace, take};

use super::{Expression, Facts, Id, Ordered, Owner, Str, Value};

const MAX_REACHING: usize = 16;

#[derive(Default)]
pub struct Variable {
    pub declared: Value,
    pub reaching: Vec<usize>,
    /// Bindings made by other functions, which may have run at any time.
    elsewhere: Vec<usize>,
    uses: Vec<Id>,
}

#[derive(Default)]
pub struct Scope<'a> {
    parent: Option<usize>,
    pub owner: Owner,
    pub is_class: bool,
    pub variables: Ordered<Str<'a>, usize>,
}

/// A binding that says more of a variable's type for a while, and those that reached it before.
pub struct Narrowing {
    pub variable: usize,
    pub binding: usize,
    pub before: Vec<usize>,
}

type Reaching = Ordered<usize, Vec<usize>>;

/// Code of which at most one arm runs. Between `Scopes::fork` and `Scopes::join`, each arm ends with `Scopes::end_arm`.
pub struct Fork {
    outer: Option<Reaching>,
    outcomes: Ordered<usize, (usize, Vec<usize>)>,
    arms: usize,
}

#[derive(Default)]
pub struct Scopes<'a> {
    scopes: Vec<Scope<'a>>,
    current: usize,
    pub variables: Vec<Variable>,
    before_arm: Option<Reaching>,
    waiting_uses: Vec<(Id, usize)>,
    waiting_assignments: Vec<(Str<'a>, usize, usize)>,
}

impl<'a> Scopes<'a> {
    pub fn new() -> Self {
        Self { scopes: vec![Scope::default()], ..Self::default() }
    }

    pub fn current(&self) -> &Scope<'a> {
        &self.scopes[self.current]
    }

    pub fn open(&mut self, owner: Owner, is_class: bool) {
        self.scopes.push(Scope { parent: Some(self.current), owner, is_class, ..Scope::default() });
        self.current = self.scopes.len() - 1;
    }

    pub fn close(&mut self) {
        self.current = self.current().parent.unwrap_or(self.current);
    }

    fn outwards(&self, from: usize) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(&self.scopes[from]), |scope| Some(&self.scopes[scope.parent?]))
    }

    fn search(&self, from: usize, name: &str) -> Option<usize> {
        self.outwards(from).filter(|scope| !scope.is_class).find_map(|scope| scope.variables.get(name).copied())
    }

    pub fn local(&self, name: &str) -> Option<usize> {
        let mut own = self.outwards(self.current).take_while(|scope| scope.owner == self.current().owner);
        own.find_map(|scope| scope.variables.get(name).copied())
    }

    /// The one binding of the variable that `name` means, going by the code seen so far.
    pub fn only_binding(&self, name: &str) -> Option<usize> {
        let variable = self.local(name).or_else(|| self.search(self.current, name))?;
        if let [binding] = self.variables[variable].reaching[..] { Some(binding) } else { None }
    }

    pub fn use_now(&mut self, facts: &mut Facts<'a>, name: Str<'a>) -> Id {
        let Some(variable) = self.local(&name) else { return self.use_later(facts, name) };
        let bindings = self.variables[variable].reaching.clone();
        let used = facts.add(Expression::Name { name, owner: self.current().owner, bindings });
        self.variables[variable].uses.push(used);
        used
    }

    /// A use that sees the variable as it finally stands.
    pub fn use_later(&mut self, facts: &mut Facts<'a>, name: Str<'a>) -> Id {
        let used = facts.add(Expression::Name { name, owner: self.current().owner, bindings: Vec::new() });
        self.waiting_uses.push((used, self.current));
        used
    }

    pub fn declare(&mut self, name: Str<'a>, binding: usize, declared: Value) {
        let variable = *self.scopes[self.current].variables.entry(name).or_insert_with(|| {
            self.variables.push(Variable::default());
            self.variables.len() - 1
        });
        self.variables[variable].declared = declared.or(self.variables[variable].declared);
        self.rebind(variable, vec![binding]);
    }

    pub fn rebind(&mut self, variable: usize, bindings: Vec<usize>) {
        let before = replace(&mut self.variables[variable].reaching, bindings);
        if let Some(before_arm) = &mut self.before_arm {
            before_arm.entry(variable).or_insert(before);
        }
    }

    pub fn narrow(&mut self, variable: usize, binding: usize) -> Narrowing {
        let before = self.variables[variable].reaching.clone();
        self.rebind(variable, vec![binding]);
        Narrowing { variable, binding, before }
    }

    pub fn widen(&mut self, narrowings: Vec<Narrowing>) {
        for Narrowing { variable, binding, mut before } in narrowings.into_iter().rev() {
            let reaching = &self.variables[variable].reaching;
            if reaching.contains(&binding) {
                before.extend(reaching);
                before.retain(|&each| each != binding);
                self.rebind(variable, latest(before));
            }
        }
    }

    pub fn assign_outer(&mut self, name: Str<'a>, binding: usize) {
        self.waiting_assignments.push((name, self.current, binding));
    }

    pub fn fork(&mut self) -> Fork {
        Fork { outer: self.before_arm.replace(Reaching::default()), outcomes: Ordered::default(), arms: 0 }
    }

    pub fn end_arm(&mut self, fork: &mut Fork) {
        fork.arms += 1;
        for (variable, before) in self.before_arm.replace(Reaching::default()).unwrap_or_default() {
            let (arms, ends) = fork.outcomes.entry(variable).or_default();
            *arms += 1;
            ends.extend(replace(&mut self.variables[variable].reaching, before));
        }
    }

    /// `exhaustive` says that one of the arms does run.
    pub fn join(&mut self, fork: Fork, exhaustive: bool) {
        self.before_arm = fork.outer;
        for (variable, (arms, mut ends)) in fork.outcomes {
            if !exhaustive || arms < fork.arms {
                ends.extend(&self.variables[variable].reaching);
            }
            self.rebind(variable, latest(ends));
        }
    }

    /// Settles the uses that depend on later code, and exports every top-level name.
    pub fn finish(mut self, facts: &mut Facts<'a>) {
        for (name, scope, binding) in take(&mut self.waiting_assignments) {
            if let Some(variable) = self.search(scope, &name)
                && self.variables[variable].elsewhere.len() < MAX_REACHING
            {
                self.variables[variable].elsewhere.push(binding);
            }
        }
        for variable in self.variables.iter_mut().filter(|variable| !variable.elsewhere.is_empty()) {
            variable.reaching.extend(&variable.elsewhere);
            for &used in &variable.uses {
                if let Expression::Name { bindings, .. } = &mut facts[used] {
                    bindings.extend(&variable.elsewhere);
                }
            }
        }
        for &(used, scope) in &self.waiting_uses {
            if let Expression::Name { name, bindings, .. } = &mut facts[used]
                && let Some(variable) = self.search(scope, name)
            {
                bindings.clone_from(&self.variables[variable].reaching);
            }
        }
        let top_level = take(&mut self.scopes[0].variables).into_iter();
        facts.exports = top_level.map(|(name, each)| (name, take(&mut self.variables[each].reaching))).collect();
    }
}

fn latest(mut bindings: Vec<usize>) -> Vec<usize> {
    bindings.sort_unstable();
    bindings.dedup();
    bindings.drain(..bindings.len().saturating_sub(MAX_REACHING));
    bindings
}
