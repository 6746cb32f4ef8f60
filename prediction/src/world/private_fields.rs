//! Which types have private fields, and where those are allowed.

use super::row_ref::RowRef;
use super::rules::Rules;
use super::table::Table;
use crate::codec::{Privacy, PrivateField};
use crate::error::Error;
use crate::ids::{Kind, PlayerId};

impl Rules {
    /// Those of identities and dynamic modules, with the names of their types.
    fn private_fields(&self) -> impl Iterator<Item = (&'static str, &PrivateField)> {
        let identities = self.identities.iter().map(|it| (it.name, &it.private));
        let modules = self.modules.iter().map(|it| (it.name, &it.private));
        (identities.chain(modules)).flat_map(|(name, all)| all.iter().map(move |it| (name, it)))
    }

    /// Refuses those that could not be kept private, and notes whether there are any others.
    pub fn check_private_fields(&mut self) -> Result<(), Error> {
        let refuse = |name: &str, field: &PrivateField, why: &str| {
            let problem = format!("is on `{}` of `{name}`, {why}", field.path);
            Err(Error::setting(field.privacy.option(), problem))
        };
        for (name, field) in self.private_fields() {
            if self.is_deterministic() {
                let why = "but in deterministic mode every client has everything: use `Replication::State`";
                return refuse(name, field, why);
            }
            if field.in_key {
                let why = "which is part of a key: put it on the whole map or set";
                return refuse(name, field, why);
            }
        }
        for identity in &self.identities {
            if let Some(field) = identity.private_in_input.first() {
                let why = "in its input, which goes to every client that predicts it: use a type without it";
                return refuse(identity.name, field, why);
            }
        }
        for value in self.value_types().into_iter().flat_map(|it| it.1) {
            if let Some(field) = value.private.first() {
                let why = "but an event or message is sent whole: use a type without it";
                return refuse(value.name, field, why);
            }
        }
        let any = self.private_fields().next().is_some();
        self.has_private_fields = any;
        Ok(())
    }

    /// The private fields that the rows of a table may have.
    pub fn privacies<'a>(
        &'a self,
        kind: Kind,
        table: &Table,
    ) -> impl Iterator<Item = Privacy> + 'a {
        let mut in_modules = self.modules.iter().flat_map(|it| &it.private).peekable();
        let holds = in_modules.peek().is_some() && table.rows().have_modules(0..table.roster.len());
        let own = self.identity(kind).private.iter();
        own.chain(in_modules.filter(move |_| holds))
            .map(|it| it.privacy)
    }

    pub fn is_private(&self, row_ref: RowRef<'_>) -> bool {
        let mut modules = row_ref.row().modules().iter();
        !self.identity(row_ref.id().kind()).private.is_empty()
            || modules.any(|(id, _)| !self.modules[id.kind()].private.is_empty())
    }
}

/// Blanks what a player may not have.
pub(crate) fn redact_for(player: PlayerId, rules: &Rules, tables: &mut [Table]) {
    if !rules.has_private_fields {
        return;
    }
    for (kind, table) in rules.kinds().zip(tables) {
        if rules.privacies(kind, table).next().is_some() {
            table.redact(|meta| meta.owner == Some(player));
        }
    }
}
