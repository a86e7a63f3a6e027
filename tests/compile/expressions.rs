//! `expression`: YAML with CEL placeholders.

use serde_json::{Value as Json, json};

use crate::support::*;
use crate::{expression, list};

const AWKWARD: &str = "a: b\n- \"c\" # 'd' ${e}";

fn repo_with(texts: &[&str]) -> Repo {
    let repo = Repo::new();
    let vars = json!({"count": 2, "text": AWKWARD, "list": [1, 2], "map": {"z": 1, "a": {"b": [2]}}, "big": u64::MAX});
    repo.config("baseDomain: example.com").clusters(&format!("[{{name: one, labels: {{tier: prod}}, vars: {vars}}}]"));
    let options: Vec<_> =
        texts.iter().enumerate().map(|(index, text)| expression(&format!("o{index}"), text)).collect();
    repo.given(&[preset("web", &list(&options))]);
    repo
}

#[track_caller]
fn gives(cases: &[(&str, Json)]) {
    let values = repo_with(&cases.iter().map(|(text, _)| *text).collect::<Vec<_>>()).values("web-one");
    for (index, (text, expected)) in cases.iter().enumerate() {
        assert_eq!(&values[format!("o{index}")], expected, "{text}");
    }
}

#[test]
fn a_bare_scalar_is_typed_after_substitution() {
    gives(&[
        ("${cluster.vars.count + 1}", json!(3)),
        ("${'3'}", json!(3)),
        ("${cluster.vars.count}0", json!(20)),
        ("${'tr'}ue", json!(true)),
        ("\"${cluster.vars.count}\"", json!("2")),
        ("|\n  ${cluster.vars.count}\n", json!("2\n")),
        ("${cluster.vars.list}", json!([1, 2])),
        ("x${cluster.vars.list}", json!("x[1,2]")),
        ("${cluster.vars.big}", json!(u64::MAX)),
        ("${'.inf'}", json!(".inf")),
        ("[${1.5}, ${null}]", json!([1.5, null])),
    ]);
}

#[test]
fn a_result_never_alters_the_yaml_around_it() {
    gives(&[
        ("text: ${cluster.vars.text}\nother: 1", json!({"text": AWKWARD, "other": 1})),
        ("- '${cluster.vars.text}'", json!([AWKWARD])),
        ("${cluster.vars.text}: 1", json!({AWKWARD: 1})),
        ("${{'k': '}'}.k}x", json!("}x")),
        ("${'${'}a}", json!("${a}")),
        ("\"${cluster.labels[\"tier\"]}\"", json!("prod")),
        ("a: 1 # ${not cel}", json!({"a": 1})),
    ]);
}

#[test]
fn the_variables_are_global_cluster_and_plugin() {
    gives(&[
        ("${global.greenhouse.clusterName}.${global.greenhouse.baseDomain}", json!("one.example.com")),
        (
            "${[cluster.name, cluster.labels['greenhouse.sap/cluster'], plugin.name, plugin.preset]}",
            json!(["one", "one", "web-one", "web"]),
        ),
    ]);
}

#[test]
fn our_maps_and_lists_work_with_all_of_cel() {
    gives(&[
        ("${cluster.vars.map.map(key, key)}", json!(["a", "z"])),
        ("${{'z': 1, 'm': 2, 'a': 3}.map(key, key)}", json!(["a", "m", "z"])),
        ("${cluster.vars.map == {'a': {'b': [2]}, 'z': 1} && [1, 2] == cluster.vars.list}", json!(true)),
        ("${cluster.vars.list + cluster.vars.list + [3]}", json!([1, 2, 1, 2, 3])),
        (
            "${[2 in cluster.vars.list, 'z' in cluster.vars.map, 'q' in cluster.vars.map, [2] in [cluster.vars.map.a.b]]}",
            json!([true, true, false, true]),
        ),
        ("${[size(cluster.vars.map), cluster.vars.list.size()]}", json!([2, 2])),
        ("${[has(cluster.vars.map.z), has(cluster.vars.nope)]}", json!([true, false])),
        ("${cluster.labels.?region.orValue('none')}", json!("none")),
        ("${cluster.vars.list.map(n, string(n)).join('-').replace('-', '+').split('+')}", json!(["1", "2"])),
        ("${[cluster.vars.list, [1]].flatten().distinct().reverse()}", json!([2, 1])),
        ("${cluster.vars.list.sortBy(n, -n)}", json!([2, 1])),
        ("${lists.range(3).filter(n, cluster.vars.list.exists(m, m == n))}", json!([1, 2])),
        ("${'%s has %.1f'.format([cluster.name.upperAscii(), 1.25])}", json!("ONE has 1.2")),
        ("${cluster.name.matches('^o') ? cluster.vars.map.a : {}}", json!({"b": [2]})),
    ]);
}

#[test]
fn failures_say_why() {
    for (text, words) in [
        ("${cluster.vars.cuont}", "no such key: cuont"),
        ("${cluster.vars.cuont}", "did you mean `count`?"),
        ("${clutser.name}", "did you mean `cluster`?"),
        ("${cluster.vars.list[2]}", "index out of bounds: 2"),
        ("${[][0]}", "index out of bounds: 0"),
        ("${1 +}", "syntax error"),
        ("${1 / 0}", "division by zero"),
        ("${cluster.name + 1}", "no such overload"),
        ("${1.0 / 0.0}", "infinite"),
        ("${b'x'}", "convert it with `string()`"),
        ("${cluster.name", "is not closed"),
        ("a: [${1}", "not valid YAML"),
        ("${'a'}: 1\na: 2", "stands twice"),
        ("", "the expression is empty"),
    ] {
        repo_with(&[text]).fails("render", &["web cannot evaluate its option `o0`", words, "input.yaml:7"]);
    }
}

#[test]
fn a_replaced_expression_is_never_evaluated() {
    let repo = Repo::new();
    let broken = list(&[expression("a", "${nope}"), expression("b.c", "${1 +}"), expression("d", "${nope}")]);
    repo.given(&[preset("web", &broken), overrides("o", "values: {a: 1, b: 2}, unset: [d]")]);
    assert_eq!(repo.values("web-east-1"), json!({"a": 1, "b": 2}));
}

#[test]
fn expressions_can_be_switched_off() {
    let repo = repo_with(&["${1}"]);
    repo.config("features: {expressionEvaluationEnabled: false}")
        .fails("render", &["option o0 has expression but expressionEvaluationEnabled is disabled"]);
}
