//! A JSON patch takes its steps once, however often it is enforced.

use serde_json::{Value, json};

use crate::cluster::Space;
use crate::repo::*;

const POD: &str = "/spec/template/spec";

/// The Pod's spec after three runs, of which only the first may write. `$` stands for its path.
fn thrice(space: &Space, web: &Value, template: &str) -> Value {
    let (repo, before) = (fleet(&[locker_of(&[typed(JSON_PATCH, web, &template.replace('$', POD))])]), space.writes());
    (0..3).for_each(|_| drop(space.enforce(&repo, 0)));
    assert_eq!(space.writes(), before + 1, "{template}");
    space.get(web).pointer(POD).unwrap().clone()
}

fn web(space: &Space) -> Value {
    let tolerations = ["a", "b", "c", "d"].map(|key| json!({"key": key}));
    space.apply(&with(
        deployment(&space.name, "web"),
        json!({"spec": {"template": {"spec": {"tolerations": tolerations}}}}),
    ))
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn an_item_is_appended_once_although_the_server_adds_defaults_to_it() {
    let space = Space::new();
    let pod = thrice(
        &space,
        &web(&space),
        "- {op: add, path: $/containers/-, value: {name: log, image: log, ports: [{containerPort: 1}]}}",
    );
    assert_eq!(pod["containers"].as_array().unwrap().len(), 2);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn words_of_a_command_line_count_together() {
    let space = Space::new();
    let web = web(&space);
    let appended =
        "[{op: add, path: $/containers/0/args/-, value: --set}, {op: add, path: $/containers/0/args/-, value: b}]";
    assert_eq!(thrice(&space, &web, appended)["containers"][0]["args"], json!(["--set", "a", "--set", "b"]));
    let inserted =
        "[{op: add, path: $/containers/0/args/0, value: c}, {op: add, path: $/containers/0/args/0, value: --set}]";
    assert_eq!(
        thrice(&space, &web, inserted)["containers"][0]["args"],
        json!(["--set", "c", "--set", "a", "--set", "b"])
    );
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn an_item_is_removed_by_its_index_once_and_again_if_it_returns() {
    let space = Space::new();
    for _ in 0..2 {
        let pod =
            thrice(&space, &web(&space), "[{op: remove, path: $/tolerations/0}, {op: remove, path: $/tolerations/0}]");
        assert_eq!(pod["tolerations"], json!([{"key": "c"}, {"key": "d"}]));
    }
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn a_test_that_fails_because_the_work_is_done_is_no_failure() {
    let space = Space::new();
    let web = web(&space);
    let pod =
        thrice(&space, &web, "[{op: test, path: $/tolerations/1/key, value: b}, {op: remove, path: $/tolerations/1}]");
    assert_eq!(pod["tolerations"], json!([{"key": "a"}, {"key": "c"}, {"key": "d"}]));
    assert_eq!(space.get(&web)["metadata"]["annotations"], Value::Null);
    assert_eq!(
        thrice(
            &space,
            &web,
            "[{op: test, path: /spec/replicas, value: 1}, {op: replace, path: /spec/replicas, value: 2}, {op: remove, path: $/tolerations}]"
        )["tolerations"],
        Value::Null
    );

    let unmet = typed(
        JSON_PATCH,
        &web,
        "[{op: test, path: /spec/replicas, value: 1}, {op: replace, path: /spec/replicas, value: 3}]",
    );
    space.enforce(&fleet(&[locker_of(&[unmet])]), 1).says(&["operation 1 fails at `/spec/replicas`"]);
}
