//! The one merge, through `compose`.

use serde_json::{Value as Json, json};

use crate::support::*;

fn compose(texts: &[&str]) -> Json {
    let repo = Repo::empty();
    let names: Vec<_> = (0..texts.len()).map(|index| format!("{index}.yaml")).collect();
    for (name, text) in names.iter().zip(texts) {
        repo.put(name, text);
    }
    repo.json(&format!("compose --strict {}", names.join(" ")))
}

#[test]
fn maps_merge_and_anything_else_replaces() {
    for (base, over, expected) in [
        ("m: {a: 1, b: 2}", "m: {b: 3, c: 4}", json!({"m": {"a": 1, "b": 3, "c": 4}})),
        ("l: [1, 2]", "l: [9]", json!({"l": [9]})),
        ("m: {a: 1}", "m: 1", json!({"m": 1})),
        ("m: 1", "m: {a: null}", json!({"m": {"a": null}})),
        ("m: {a: 1}", "m: null", json!({"m": null})),
        ("m: {a: 1}", "m: {}", json!({"m": {"a": 1}})),
        ("a: 1", "a:", json!({"a": null})),
    ] {
        assert_eq!(compose(&[base, over]), expected, "{over} over {base}");
    }
}

#[test]
fn documents_merge_in_order_and_blank_ones_change_nothing() {
    assert_eq!(compose(&["a: 1", "", "# nothing\n", "---\n---\nb: 2\n---\nb: 3\n...\n"]), json!({"a": 1, "b": 3}));
}

#[test]
fn aliases_are_expanded_first() {
    let base = "a: &x {k: 1}\nb: *x\nc: {k: 0, <<: [*x, {k: 3, m: 3}]}\nd: {<<: *x, k: 2}\n";
    assert_eq!(
        compose(&[base, "a: {k: 5}\nb: {more: 1}"]),
        json!({"a": {"k": 5}, "b": {"k": 1, "more": 1}, "c": {"k": 1, "m": 3}, "d": {"k": 2}})
    );
}

#[test]
fn a_bare_key_that_wipes_a_map_is_a_warning() {
    let repo = Repo::empty();
    repo.put("a.yaml", "x: 1\ngitlab: {enabled: true}\n").put("b.yaml", "gitlab:\n  # enabled: false\n");
    repo.warns("compose a.yaml b.yaml", &["wiped-map", "b.yaml:1:1", "a.yaml:2:1"]);
}

#[test]
fn it_reads_stdin_and_reports_every_bad_file() {
    let repo = Repo::empty();
    repo.put("in/a.yaml", "a: 1\nb: 1").put("bad.yaml", "a: [");
    assert_eq!(repo.run_with_input("compose -C in a.yaml -", "b: 'on'").exits(0).stdout, "a: 1\nb: \"on\"\n");
    repo.fails("compose missing.yaml bad.yaml", &["`missing.yaml` cannot be read", "bad.yaml:"]);
}
