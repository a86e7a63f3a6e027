//! How options become values.

use serde_json::json;

use crate::support::*;
use crate::{expression, list, options_of};

fn with_overrides(preset: String, entries: &str) -> String {
    format!("{preset}  clusterOptionOverrides: {entries}\n")
}

#[test]
fn each_level_replaces_by_name_and_never_merges() {
    let repo = Repo::new();
    repo.put("app.yaml", definition("app", "[{name: m, type: map, default: {default: 1}}, {name: s, type: string, default: d}, {name: none, type: int, default: null}]"));
    repo.given(&[with_overrides(
        preset("web", "[{name: m, value: {preset: 1}}]"),
        "[{clusterName: west-1, overrides: [{name: m, value: {cluster: 1}}]}]",
    )]);
    assert_eq!(repo.values("web-east-1"), json!({"m": {"preset": 1}, "s": "d"}));
    assert_eq!(repo.values("web-west-1"), json!({"m": {"cluster": 1}, "s": "d"}));
}

#[test]
fn what_has_no_effect_is_a_warning() {
    let repo = Repo::new();
    repo.put("app.yaml", definition("app", "[{name: a, type: int, default: 0}]"));
    let twice = "[{clusterName: east-1, overrides: [{name: a, value: 1}]}, {clusterName: east-1, overrides: [{name: a, value: 2}]}]";
    for (input, code, expected) in [
        (with_overrides(preset("web", "[]"), twice), "duplicate-override", 1),
        (preset("web", "[{name: a, value: 1}, {name: a, value: 2}]"), "duplicate-option", 2),
        (preset("web", "[{name: a, value: null}]"), "null-option", 0),
    ] {
        repo.given(&[input]).warns("render", &[code]);
        assert_eq!(repo.values("web-east-1"), json!({"a": expected}));
    }
}

#[test]
fn the_later_of_two_options_also_takes_the_later_place() {
    let repo = Repo::new();
    repo.given(&[plugin("web", "[{name: a.b, value: 1}, {name: a, value: {c: 2}}, {name: a.b, value: 3}]", "")]);
    assert_eq!(repo.values("web"), json!({"a": {"c": 2, "b": 3}}));
}

#[test]
fn an_option_has_one_source() {
    for (option, words) in [
        ("{name: a}", "has no `value`"),
        ("{name: a, value: 1, expression: '2'}", "more than one source"),
        ("{name: a, value: 1, valueFrom: {secret: {name: s, key: k}}}", "more than one source"),
        ("{name: a, valueFrom: {ref: {expression: spec}}}", "either `name` or `selector`"),
        (
            "{name: a, valueFrom: {ref: {name: b, clusterSelector: {}, expression: spec}}}",
            "needs `kind: Plugin` and a `selector`",
        ),
        ("{name: a, valueFrom: {secret: {name: s}}}", "needs the field `key`"),
        ("{name: 'a..b', value: 1}", "a key in it is empty"),
        ("{name: 'a[x]', value: 1}", "a list index is a number"),
    ] {
        Repo::new().given(&[preset("web", &format!("[{option}]"))]).fails("render", &[words]);
    }
}

#[test]
fn names_are_paths() {
    let repo = Repo::new();
    repo.given(&[plugin("web", r"[{name: a.b, value: 1}, {name: 'notes.example\.com/k', value: v}, {name: 'l[2].n', value: 2}, {name: 'l[0][1]', value: 3}]", "")]);
    assert_eq!(
        repo.values("web"),
        json!({"a": {"b": 1}, "notes": {"example.com/k": "v"}, "l": [[null, 3], null, {"n": 2}]})
    );
    repo.given(&[plugin("web", "[{name: a, value: 1}, {name: a.b, value: 2}]", "")])
        .fails("render", &["`a.b` cannot be set", "this is an integer, not a map"]);
}

#[test]
fn options_are_sorted_only_where_the_definition_declares_some() {
    let repo = Repo::new();
    repo.given(&[plugin("web", "[{name: a.b, value: 1}, {name: a, value: {c: 2}}]", "")]);
    assert_eq!(repo.values("web"), json!({"a": {"c": 2}}));
    repo.put("app.yaml", definition("app", "[{name: other, type: int}]"));
    assert_eq!(repo.values("web"), json!({"a": {"b": 1, "c": 2}}));
}

#[test]
fn a_default_that_overwrites_part_of_a_value_is_a_warning() {
    let repo = Repo::new();
    repo.put("app.yaml", definition("app", "[{name: image.tag, type: string, default: stable}]"));
    for option in ["{name: image, value: {tag: edge}}".into(), expression("image", "tag: ${cluster.name}")] {
        repo.given(&[preset("web", &list(&[option]))])
            .warns("render", &["the definition's default for `image.tag` overwrites it", "app.yaml:"]);
        assert_eq!(repo.values("web-east-1"), json!({"image": {"tag": "stable"}}));
    }
    repo.given(&[preset("web", "[{name: image, value: {name: web, tag: stable}}]")]).run("render --strict").exits(0);
}

#[test]
fn globals_are_added_where_they_have_a_source() {
    let repo = Repo::new();
    repo.config("injectGlobals: true, baseDomain: example.com")
        .clusters("[{name: one, labels: {tier: prod, metadata.greenhouse.sap/region: north}}]");
    let owned = preset("web", "[{name: global.greenhouse.clusterName, value: forged}]").replacen(
        "{name: web}",
        "{name: web, labels: {greenhouse.sap/owned-by: shop}}",
        1,
    );
    repo.given(&[owned, plugin("central", "[]", "")]);
    let all = json!({"organizationName": "acme", "clusterName": "one", "baseDomain": "example.com", "ownedBy": "shop", "metadata": {"region": "north"}});
    assert_eq!(repo.values("web-one"), json!({"global": {"greenhouse": all}}));
    let few = json!({"global.greenhouse.organizationName": "acme", "global.greenhouse.baseDomain": "example.com"});
    assert_eq!(options_of(repo.render("").one("Plugin", "central")), few);
}

#[test]
fn values_are_checked_against_the_definition() {
    let repo = Repo::new();
    let declared = "[{name: zone, type: string, required: true, regex: '^z[0-9]$'}, {name: count, type: int}, {name: flag, type: bool},
      {name: items, type: list}, {name: tree, type: map}, {name: token, type: secret}]";
    repo.put("app.yaml", definition("app", declared));
    repo.given(&[preset("web", "[]")]).fails("render", &["web does not set the required option `zone`"]);
    repo.given(&[preset("web", "[{name: zone, value: nope}]")]).fails("render", &["does not match `^z[0-9]$`"]);
    for (name, value, words) in [
        ("count", "1.5", "an integer"),
        ("flag", "'true'", "a boolean"),
        ("items", "{}", "a list"),
        ("tree", "[]", "a map"),
    ] {
        repo.given(&[preset("web", &format!("[{{name: zone, value: z1}}, {{name: {name}, value: {value}}}]"))])
            .fails("render", &[&format!("`{name}` of web must be {words}")]);
    }
    repo.given(&[preset(
        "web",
        "[{name: zone, value: z1}, {name: token, value: 'vault+kvv2:///a/b'}, {name: undeclared, value: '${HOME}'}]",
    )]);
    assert_eq!(repo.values("web-east-1"), json!({"zone": "z1", "token": "vault+kvv2:///a/b", "undeclared": "${HOME}"}));
}

#[test]
fn a_failed_option_is_not_also_reported_as_missing() {
    let repo = Repo::new();
    repo.put("app.yaml", definition("app", "[{name: zone, type: string, required: true}]"));
    assert!(
        !repo
            .given(&[preset("web", &list(&[expression("zone", "${nope}")]))])
            .fails("render", &["nope"])
            .contains("required")
    );
}
