//! From syntax to the model. Reports what is malformed, and leaves it out.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Data, DeriveInput, Expr, Fields, Ident, Meta, RangeLimits, Token};

use super::model::{DataModel, DataRole, Field, FieldOption, FieldPrivacy, OptionValue, Variant};
use crate::support::Errors;

const OPTIONS: &str = "`range`, `precision`, `half`, `max_len`, `angle`, `snap`, `derived`, `owner_only`, `server_only` and, on inputs, `edge`";

pub(super) fn model<'a>(
    role: DataRole,
    input: &'a DeriveInput,
    errors: &mut Errors,
) -> DataModel<'a> {
    let mut numbers = 0..;
    let mut variant = |name, fields: &'a Fields, errors: &mut Errors| Variant {
        name,
        fields: (fields.iter().zip(fields.members()).zip(&mut numbers))
            .map(|((field, member), number)| Field {
                number,
                member,
                ty: &field.ty,
                module: module_attribute(&field.attrs, errors),
                options: options(&field.attrs, errors),
                moved_by: field.attrs.iter().find_map(moved_by),
                derived: false,
                privacy: None,
            })
            .collect(),
        rejected: Vec::new(),
    };
    let variants = match &input.data {
        Data::Struct(data) => vec![variant(None, &data.fields, errors)],
        Data::Enum(data) => data
            .variants
            .iter()
            .map(|v| variant(Some(&v.ident), &v.fields, errors))
            .collect(),
        Data::Union(_) => Vec::new(),
    };
    let marks_state = |attribute: &Attribute| matches!(&attribute.meta, Meta::Path(path) if path.is_ident("predicted"));
    DataModel {
        role,
        is_state: role == DataRole::State || input.attrs.iter().any(marks_state),
        name: &input.ident,
        generics: &input.generics,
        is_enum: matches!(input.data, Data::Enum(_)),
        variants,
    }
}

fn module_attribute<'a>(attributes: &'a [Attribute], errors: &mut Errors) -> Option<&'a Attribute> {
    let mut found = attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("module"));
    let first = found.next()?;
    if !matches!(first.meta, Meta::Path(_)) {
        errors.at(
            first,
            "`#[module]` on a field takes no arguments; `dynamic` goes on the module's impl",
        );
    }
    found.for_each(|again| errors.at(again, "`#[module]` is repeated: remove this one"));
    Some(first)
}

/// `#[predicted(__moved_by = field)]`
fn moved_by(attribute: &Attribute) -> Option<Ident> {
    let assignment = |input: ParseStream<'_>| {
        Ok((
            input.parse::<Ident>()?,
            input.parse::<Token![=]>()?,
            input.parse()?,
        ))
    };
    let (name, _, field) = attribute.parse_args_with(assignment).ok()?;
    (attribute.path().is_ident("predicted") && name == "__moved_by").then_some(field)
}

fn options(attributes: &[Attribute], errors: &mut Errors) -> Vec<FieldOption> {
    let mut options = Vec::new();
    for attribute in attributes
        .iter()
        .filter(|attribute| attribute.path().is_ident("predicted") && moved_by(attribute).is_none())
    {
        let Meta::List(list) = &attribute.meta else {
            errors.at(attribute, "every field is predicted: remove this, or give options, as in `#[predicted(snap)]`");
            continue;
        };
        // Each option is parsed alone, so that one mistake does not hide the next.
        let tokens: Vec<_> = list.tokens.clone().into_iter().collect();
        let is_comma =
            |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
        for tokens in tokens.split(is_comma).filter(|tokens| !tokens.is_empty()) {
            match option.parse2(tokens.iter().cloned().collect()) {
                Ok(option) => options.push(option),
                Err(error) => errors.push(error),
            }
        }
    }
    options
}

fn option(input: ParseStream<'_>) -> syn::Result<FieldOption> {
    let name: Ident = input
        .parse()
        .map_err(|error| syn::Error::new(error.span(), format!("expected an option: {OPTIONS}")))?;
    let rest: TokenStream = input.parse()?;
    let value = |example: &str| {
        let assignment = |input: ParseStream<'_>| {
            input
                .parse::<Token![=]>()
                .and_then(|_| input.parse::<Expr>())
        };
        let message = format!("`{name}` needs a value: write `{name} = {example}`");
        assignment
            .parse2(rest.clone())
            .map(Box::new)
            .map_err(|_| syn::Error::new(name.span(), message))
    };
    let flag = |setting| {
        if rest.is_empty() {
            Ok(setting)
        } else {
            Err(syn::Error::new_spanned(
                &rest,
                format!("`{name}` takes no value: write just `{name}`"),
            ))
        }
    };
    let setting = match name.to_string().as_str() {
        "range" => range(*value("0..=100")?)?,
        "precision" => OptionValue::Precision(value("0.01")?),
        "max_len" => OptionValue::MaxLen(value("16")?),
        "half" => flag(OptionValue::Half)?,
        "angle" => flag(OptionValue::Angle)?,
        "snap" => flag(OptionValue::Snap)?,
        "edge" => flag(OptionValue::Edge)?,
        "derived" => flag(OptionValue::Derived)?,
        "owner_only" => flag(OptionValue::Private(FieldPrivacy::OwnerOnly))?,
        "server_only" => flag(OptionValue::Private(FieldPrivacy::ServerOnly))?,
        "module" => {
            return Err(syn::Error::new(
                name.span(),
                "`module` is an attribute of its own: write `#[module]`",
            ));
        }
        _ => {
            return Err(syn::Error::new(
                name.span(),
                format!("unknown option `{name}`; the options are {OPTIONS}"),
            ));
        }
    };
    Ok(FieldOption { name, setting })
}

fn range(expr: Expr) -> syn::Result<OptionValue> {
    match expr {
        Expr::Group(group) => range(*group.expr),
        Expr::Paren(paren) => range(*paren.expr),
        Expr::Range(syn::ExprRange {
            start: Some(min),
            limits: RangeLimits::Closed(_),
            end: Some(max),
            ..
        }) => Ok(OptionValue::Range(min, max)),
        _ => Err(syn::Error::new_spanned(
            expr,
            "a range includes both of its ends: write `range = min..=max`",
        )),
    }
}
