//! Patches that fight over a field are reported, not looped on.

use serde_json::{Value, json};

use crate::cluster::{Space, linger, soon};
use crate::repo::*;

fn setter(name: &str, target: &Value) -> Value {
    locker(name, json!({"patches": [patch(target, &format!("data: {{field: {name}, {name}: x}}"), &[])]}))
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn in_one_enforcer_the_later_patch_wins_and_both_do_their_other_work() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({})));
    let repo = fleet(&[setter("first", &target), setter("second", &target)]);
    let enforcer = space.watch(&repo);
    enforcer.logs("ops/first and patch `#1` of ResourceLocker ops/second conflict over .data.field");
    space.tamper(&target, json!({"data": {"field": "third"}}));
    soon(|| space.get(&target)["data"].clone(), json!({"field": "second", "first": "x", "second": "x"}));
    linger();
    assert_eq!((space.writes(), enforcer.log().matches("patch-conflict").count()), (3, 1));
    space.enforce(&repo, 1).says(&["error[patch-conflict]"]);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn within_one_lock_that_is_only_a_warning() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({})));
    let repo =
        fleet(&[locker_of(&[patch(&target, "data: {a: first}", &[]), patch(&target, "data: {a: second}", &[])])]);
    space.enforce(&repo, 0).says(&["warning[patch-conflict]"]);
    assert_eq!((&space.get(&target)["data"], space.writes()), (&json!({"a": "second"}), 1));
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn two_enforcers_name_each_other_and_slow_down() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({})));
    let repos = ["first", "second"].map(|name| fleet(&[setter(name, &target)]));
    let [first, second] = repos.each_ref().map(|repo| space.watch(repo));
    soon(|| (first.log() + &second.log()).contains("/#1` fight over .data.field"), true);
    linger();
    assert!(space.writes() < 16, "{} writes", space.writes());
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn a_patch_that_feeds_on_its_own_result_is_not_applied() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({"count": "0"})));
    let repo = fleet(&[patch_kind(patch(&target, "data: {count: '{{ add1 (index . 0).data.count }}'}", &[]))]);
    space.enforce(&repo, 1).says(&["changes .data.count each time"]);
    assert_eq!(space.writes(), 0);
}
