//! No message holds a Secret's data.

use serde_json::{Value, json};

use crate::cluster::Space;
use crate::repo::*;

/// `hunter 2!` is no valid label, and `aHVudGVyIDIh` is its base64.
fn login(namespace: &str) -> Value {
    secret(namespace, "login", json!({"word": "hunter 2!"}))
}

#[track_caller]
fn assert_discreet(run: &Run) {
    let all = format!("{}{}", run.stdout, run.stderr);
    assert!(!all.contains("hunter") && !all.contains("aHVudGVy"), "{all}");
}

/// Patches that would each quote the word when they fail.
fn careless(target: &Value, source: &Value) -> Vec<Value> {
    let templates = [
        "{{ fail $word }}",
        "{{ index (dict) $word }}",
        "data: {'{{ $word }}': a, '{{ $word }}': b}",
        "a: *{{ $word }}",
        "{{ add 1 $word.x }}",
    ];
    let reading = |template| {
        patch(target, &format!("{{{{ $word := (index . 0).data.word | b64dec }}}}{template}"), &[reference(source)])
    };
    let by_path = with(reading("[{op: add, path: '/{{ $word }}/a', value: a}]"), json!({"patchType": JSON_PATCH}));
    templates.into_iter().map(reading).chain([by_path]).collect()
}

#[test]
fn not_while_rendering() {
    let (page, login) = (config_map("shop", "page", json!({})), login("shop"));
    let mut patches = careless(&page, &login);
    patches.push(patch(&login, "stringData: {word: hunter 3, other: {{ .typo }}}", &[]));
    let run = fleet(&[page, login, locker_of(&patches)]).run("render").exits(1).says(&["withheld"]);
    assert_eq!(run.stderr.matches("error[").count(), patches.len());
    assert_discreet(&run);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn not_from_the_enforcer_nor_from_drift() {
    let space = Space::new();
    let (page, login) = (space.apply(&config_map(&space.name, "page", json!({}))), space.apply(&login(&space.name)));
    let copying = |template| patch(&page, template, &[field_of(&login, ".data.word")]);
    let mut patches = careless(&page, &login);
    patches.push(copying("metadata: {labels: {word: '{{ index . 0 | b64dec }}'}}"));
    patches.push(copying("data: {'{{ index . 0 }}': '{{ index . 0 }}'}"));
    assert_discreet(&space.enforce(&fleet(&[locker_of(&patches)]), 1).says(&[
        "422 Invalid",
        "withheld",
        "set a field",
    ]));

    let locked = json!({"object": secret(&space.name, "login", json!({"word": "hunter 3"}))});
    for spec in [json!({"resources": [locked]}), json!({"patches": [copying("data: {copy: '{{ index . 0 }}'}")]})] {
        let run = space.run(&fleet(&[locker("lock", spec)]), "drift", 3);
        assert!(run.stdout.contains("(secret)"));
        assert_discreet(&run);
    }
}
