//! The mistakes that syntax alone shows. Each is reported, then taken out of the model.
//!
//! Mistakes that depend on types or on the values of constants are left to `expand::assertions`.

use quote::quote;
use syn::{Attribute, Data, DeriveInput, Expr};

use super::model::{DataModel, DataRole, Field, FieldOption, FieldPrivacy, Number, OptionValue};
use super::refused_types;
use crate::support::Errors;

pub(super) const EMPTY_RANGE: &str = "this range is empty: write the smaller end first";
pub(super) const BAD_PRECISION: &str =
    "`precision` is the size of a step: write a positive number, such as 0.01";

pub(super) fn model(model: &mut DataModel<'_>, input: &DeriveInput, errors: &mut Errors) {
    shape(model.role, input, errors);

    let (role, is_enum) = (model.role, model.is_enum);
    let holder = if model.is_state {
        DataRole::State
    } else {
        role
    };
    for variant in &mut model.variants {
        variant.fields.retain_mut(|field| {
            derived(holder, field, errors);
            privacy(holder, field, errors);
            options(role, field, errors);
            let valid = module(holder, is_enum, field, errors) & field_type(field, errors);
            if !valid {
                variant.rejected.push(field.member.clone());
            }
            valid
        });
    }

    // A rejected reference already explains its lifetime.
    if model
        .variants
        .iter()
        .all(|variant| variant.rejected.is_empty())
        && let Some(lifetime) = input.generics.lifetimes().next()
    {
        errors.at(
            lifetime,
            "predicted data can't borrow: remove the lifetime, and use owned types",
        );
    }
}

fn shape(role: DataRole, input: &DeriveInput, errors: &mut Errors) {
    let is_ours = |attribute: &&Attribute| {
        attribute.path().is_ident("predicted") || attribute.path().is_ident("module")
    };
    for attribute in input.attrs.iter().filter(is_ours) {
        let message = if attribute.path().is_ident("module") {
            "`#[module]` goes on the type's `impl PredictedModule`, and on fields that hold it"
        } else if !matches!(attribute.meta, syn::Meta::Path(_)) {
            "options go on fields, not on the type"
        } else if role == DataRole::State {
            "`#[predicted]` is repeated: remove this one"
        } else {
            "a type is a `#[predicted]` state or a derived plain value, not both: remove one"
        };
        errors.at(attribute, message);
    }
    match &input.data {
        Data::Struct(_) => {}
        Data::Enum(data) if data.variants.is_empty() => {
            errors.at(
                &input.ident,
                "an enum without variants has no value to predict: add a variant",
            );
        }
        Data::Enum(data) => {
            for attribute in data
                .variants
                .iter()
                .flat_map(|variant| &variant.attrs)
                .filter(is_ours)
            {
                errors.at(attribute, "this goes on a field, not on a variant");
            }
        }
        Data::Union(data) => {
            errors.at(
                data.union_token,
                format!(
                    "`{}` can't tell which field of a union is in use: use an enum",
                    role.spelling()
                ),
            );
        }
    }
}

fn module(role: DataRole, is_enum: bool, field: &Field<'_>, errors: &mut Errors) -> bool {
    let Some(attribute) = field.module else {
        return true;
    };
    let message = match role {
        DataRole::State if !is_enum => return true,
        DataRole::State => {
            "a static module always exists, so it can't be in an enum: move it to a struct, or add it as a dynamic module"
        }
        DataRole::Plain => {
            "plain data can't hold a module: remove `#[module]`, or write `#[predicted]` in place of `#[derive(Predicted)]`"
        }
        DataRole::Input => "an input can't hold a module: move this field to the identity's state",
    };
    errors.at(attribute, message);
    false
}

fn field_type(field: &Field<'_>, errors: &mut Errors) -> bool {
    if refused_types::is_replaced(field.ty) {
        return false;
    }
    let refusals = refused_types::refusals(field.ty);
    let valid = refusals.is_empty();
    refusals
        .into_iter()
        .for_each(|refusal| errors.push(refusal));
    valid
}

fn derived(role: DataRole, field: &mut Field<'_>, errors: &mut Errors) {
    let is_mark = |option: &mut FieldOption| matches!(option.setting, OptionValue::Derived);
    let marks: Vec<_> = field.options.extract_if(.., is_mark).collect();
    let Some((first, repeats)) = marks.split_first() else {
        return;
    };
    if role != DataRole::State {
        return errors.push(at_name(
            first,
            "`derived` is for the fields of a `#[predicted]` state, whose `derive` hook computes them: remove it",
        ));
    }
    field.derived = true;
    for option in repeats {
        errors.push(at_name(option, "`derived` is repeated: keep one"));
    }
    for option in field.options.drain(..) {
        let name = &option.name;
        let message = format!(
            "a derived field is neither sent nor blended: put `{name}` on the fields that it is computed from"
        );
        errors.push(at_name(&option, message));
    }
}

fn privacy(role: DataRole, field: &mut Field<'_>, errors: &mut Errors) {
    let is_mark = |option: &mut FieldOption| matches!(option.setting, OptionValue::Private(_));
    for mark in field.options.extract_if(.., is_mark) {
        let (name, OptionValue::Private(privacy)) = (&mark.name, &mark.setting) else {
            continue;
        };
        let message = match field.privacy {
            _ if role == DataRole::Input => format!(
                "an input goes to every client that predicts its identity: remove `{name}`, and send a secret as a message"
            ),
            Some(earlier) if earlier == *privacy => format!("`{name}` is repeated: keep one"),
            Some(_) => {
                "`owner_only` sends a field to the owner, and `server_only` to nobody: keep one"
                    .to_owned()
            }
            None => {
                field.privacy = Some(*privacy);
                continue;
            }
        };
        errors.push(at_name(&mark, message));
    }
    if field.privacy == Some(FieldPrivacy::ServerOnly) {
        let blends =
            |it: &FieldOption| matches!(it.setting, OptionValue::Angle | OptionValue::Snap);
        for option in field.options.extract_if(.., |it| !blends(it)) {
            let message = format!(
                "a `server_only` field is never sent: remove `{}`",
                option.name
            );
            errors.push(at_name(&option, message));
        }
    }
}

fn options(role: DataRole, field: &mut Field<'_>, errors: &mut Errors) {
    let mut seen: Vec<String> = Vec::new();
    let is_module = field.module.is_some();
    field.options.retain(|option| {
        let name = option.name.to_string();
        let result = if is_module {
            Err(at_name(
                option,
                format!(
                    "a `#[module]` field takes no options: put `{name}` on the module's own fields"
                ),
            ))
        } else {
            compatible(option, &seen).and_then(|()| setting(role, option))
        };
        seen.push(name);
        result.map_err(|error| errors.push(error)).is_ok()
    });
}

fn at_name(option: &FieldOption, message: impl std::fmt::Display) -> syn::Error {
    syn::Error::new(option.name.span(), message)
}

fn compatible(option: &FieldOption, seen: &[String]) -> syn::Result<()> {
    let has = |name: &str| seen.iter().any(|seen| seen == name);
    let name = option.name.to_string();
    let message = match name.as_str() {
        name if has(name) => format!("`{name}` is repeated: keep one"),
        "half" | "precision" if has("half") || has("precision") => {
            "`half` and `precision` are two ways to round: keep one".to_owned()
        }
        "angle" | "snap" if has("angle") || has("snap") => {
            "`angle` says how to interpolate, and `snap` says not to: keep one".to_owned()
        }
        _ => return Ok(()),
    };
    Err(at_name(option, message))
}

fn setting(role: DataRole, option: &FieldOption) -> syn::Result<()> {
    match &option.setting {
        OptionValue::Edge if role != DataRole::Input => Err(at_name(
            option,
            "`edge` is only for the fields of a `#[derive(Input)]` type: remove it",
        )),
        OptionValue::Range(min, max) => {
            let empty = match (number(min)?, number(max)?) {
                (Some(Number::Integer(min)), Some(Number::Integer(max))) => min > max,
                (Some(min), Some(max)) => min.as_float() > max.as_float(),
                _ => false,
            };
            if empty {
                Err(syn::Error::new_spanned(quote!(#min #max), EMPTY_RANGE))
            } else {
                Ok(())
            }
        }
        OptionValue::Precision(step) => match number(step)? {
            Some(value) if value.as_float() <= 0.0 => {
                Err(syn::Error::new_spanned(step, BAD_PRECISION))
            }
            _ => Ok(()),
        },
        OptionValue::MaxLen(len) => match number(len)? {
            None | Some(Number::Integer(1..)) => Ok(()),
            Some(_) => Err(syn::Error::new_spanned(
                len,
                "`max_len` is a count: write a whole number above zero",
            )),
        },
        _ => Ok(()),
    }
}

/// None for a constant expression, whose value only the compiler knows.
fn number(expr: &Expr) -> syn::Result<Option<Number>> {
    match (Number::of(expr), expr) {
        (None, Expr::Lit(literal)) if !matches!(literal.lit, syn::Lit::Int(_)) => Err(
            syn::Error::new_spanned(expr, "expected a number or a constant, without quotes"),
        ),
        (number, _) => Ok(number),
    }
}
