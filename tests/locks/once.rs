//! `enforce --once`.

use serde_json::{Value, json};

use crate::apiserver::ApiServer;
use crate::cluster::Space;
use crate::repo::*;

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn each_type_writes_once_and_keeps_foreign_fields() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({"theirs": "1"})));
    let uid = field_of(&object("v1", "Namespace", "", &space.name), "$.metadata.uid");
    let repo = fleet(&[locker_of(&[
        patch(&target, "data: {strategic: '{{ index . 0 | len }}'}", &[uid]),
        typed(MERGE_PATCH, &target, "data: {merge: x}"),
        typed(JSON_PATCH, &target, "[{op: add, path: /data/json, value: x}]"),
        typed(APPLY_PATCH, &target, "data: {apply: x}"),
        typed(APPLY_PATCH, &target, "data: {again: x}"),
    ])]);
    space.enforce(&repo, 0).says(&["patch `#2` of ResourceLocker ops/lock set .data.merge of ConfigMap"]);
    space.enforce(&repo, 0);
    assert_eq!(
        space.get(&target)["data"],
        json!({"theirs": "1", "strategic": "36", "merge": "x", "json": "x", "apply": "x", "again": "x"})
    );
    assert_eq!(space.writes(), 5);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn values_that_the_server_respells_are_not_written_again() {
    let space = Space::new();
    let (web, login) =
        (space.apply(&deployment(&space.name, "web")), space.apply(&secret(&space.name, "login", json!({}))));
    let resources = "spec: {template: {spec: {tolerations: [], containers: [{name: web, resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]}}}";
    let repo = fleet(&[locker_of(&[patch(&web, resources, &[]), patch(&login, "stringData: {user: me}", &[])])]);
    (0..2).for_each(|_| drop(space.enforce(&repo, 0)));
    assert_eq!(
        space.get(&web)["spec"]["template"]["spec"]["containers"][0]["resources"]["limits"],
        json!({"cpu": "500m", "memory": "1Gi"})
    );
    assert_eq!(space.writes(), 2);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn names_and_ids_may_hold_any_character() {
    let space = Space::new();
    let role = space.apply(&object("rbac.authorization.k8s.io/v1", "Role", &space.name, "system:a,b=c"));
    let everywhere = json!({"targetObjectRef": {"namespace": null}});
    let patches =
        [with(typed(APPLY_PATCH, &role, "metadata: {labels: {a: b}}"), json!({"id": "naïve & long ".repeat(20)}))];
    space.enforce(
        &fleet(&[locker_of(&patches), patch_kind(with(patch(&role, "metadata: {labels: {c: d}}", &[]), everywhere))]),
        0,
    );
    assert_eq!(space.get(&role)["metadata"]["labels"], json!({"a": "b", "c": "d"}));
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn an_apply_patch_takes_back_what_it_no_longer_sets() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({"theirs": "1"})));
    for template in ["data: {a: x, b: x}", "data: {a: x}"] {
        space.enforce(&fleet(&[locker_of(&[typed(APPLY_PATCH, &target, template)])]), 0);
    }
    assert_eq!(space.get(&target)["data"], json!({"theirs": "1", "a": "x"}));
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn every_failure_is_reported_and_the_other_patches_go_on() {
    let space = Space::new();
    space.define("once.example.com", "Moon", "moons");
    let (absent, present) =
        (config_map(&space.name, "absent", json!({})), space.apply(&config_map(&space.name, "present", json!({}))));
    let moon = space.apply(&object("once.example.com/v1alpha1", "Moon", &space.name, "moon"));
    let repo = fleet(&[locker_of(&[
        typed(APPLY_PATCH, &absent, &absent.to_string()),
        typed(MERGE_PATCH, &object("once.example.org/v1", "Comet", &space.name, "comet"), "{}"),
        patch(&present, "{}", &[reference(&absent)]),
        patch(&present, "data: {a: '{{ (index . 0).data.typo }}'}", &[reference(&present)]),
        patch(&present, "metadata: {labels: {a: not a label}}", &[]),
        patch(&moon, "spec: {a: 1}", &[]),
        patch(&present, "data: {last: done}", &[]),
    ])]);
    let run = space.enforce(&repo, 1).says(&[
        "/absent does not exist, and is the target",
        "/comet does not exist",
        "the source ConfigMap",
        "no key `data`",
        "422 Invalid",
        "415",
    ]);
    assert_eq!(run.stderr.matches("error[").count(), 6, "{}", run.stderr);
    assert_eq!((space.get(&absent), &space.get(&present)["data"]), (Value::Null, &json!({"last": "done"})));
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn selectors_choose_targets_and_a_name_means_every_namespace() {
    let (here, there) = (Space::new(), Space::new());
    let marked = |name, label, note| {
        here.apply(&with(
            config_map(&here.name, name, json!({})),
            json!({"metadata": {"labels": {"mark": label}, "annotations": {"note": note}}}),
        ))
    };
    let objects = [marked("both", "yes", "a b"), marked("label", "yes", "no"), marked("note", "no", "a b")];
    let selectors = json!({"name": null, "labelSelector": {"matchLabels": {"mark": "yes"}}, "annotationSelector": {"matchLabels": {"note": "a b"}}});
    here.enforce(
        &fleet(&[patch_kind(with(
            patch(&objects[0], "data: {me: '{{ (index . 0).metadata.name }}'}", &[]),
            json!({"targetObjectRef": selectors}),
        ))]),
        0,
    );
    assert_eq!(
        objects.map(|object| here.get(&object)["data"]["me"].clone()),
        [json!("both"), Value::Null, Value::Null]
    );

    let twins = [&here, &there].map(|space| space.apply(&config_map(&space.name, &here.name, json!({}))));
    let home = json!({"apiVersion": "v1", "kind": "Namespace", "name": "{{ .metadata.namespace }}", "fieldPath": ".metadata.name"});
    here.enforce(
        &fleet(&[patch_kind(patch(
            &config_map("", &here.name, json!({})),
            "data: {home: '{{ index . 1 }}'}",
            &[home],
        ))]),
        0,
    );
    assert_eq!(twins.map(|twin| here.get(&twin)["data"]["home"].clone()), [here.name.as_str(), there.name.as_str()]);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn lookups_get_list_chain_and_may_find_nothing() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({"next": "second"})));
    space.apply(&config_map(&space.name, "second", json!({"text": "found"})));
    let template = r#"{{ $home := (index . 0).metadata.namespace }}
data:
  chained: {{ (lookup "v1" "ConfigMap" $home (lookup "v1" "ConfigMap" $home "target").data.next).data.text }}
  listed: {{ range (lookup "v1" "ConfigMap" $home "").items }}{{ .kind }}/{{ .metadata.name }},{{ end }}
  absent: {{ if lookup "v1" "ConfigMap" $home "../secrets/x?y" }}some{{ else }}none{{ end }}"#;
    space.enforce(&fleet(&[patch_kind(patch(&target, template, &[]))]), 0);
    assert_eq!(
        space.get(&target)["data"],
        json!({"next": "second", "chained": "found", "listed": "ConfigMap/second,ConfigMap/target,", "absent": "none"})
    );
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn a_patch_sees_what_an_earlier_one_wrote_to_another_object() {
    let space = Space::new();
    let [first, second] = ["first", "second"].map(|name| space.apply(&config_map(&space.name, name, json!({}))));
    let copy = patch(&first, "data: {copy: '{{ (index . 0).data.a }}'}", &[reference(&second)]);
    space.enforce(
        &fleet(&[locker_of(&[patch(&first, "data: {own: x}", &[]), patch(&second, "data: {a: b}", &[]), copy])]),
        0,
    );
    assert_eq!(space.get(&first)["data"], json!({"own": "x", "copy": "b"}));
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn the_instructions_are_the_hubs_or_a_clusters_and_patched_fields_outlive_them() {
    let space = Space::new();
    let target = space.apply(&config_map(&space.name, "target", json!({})));
    let lock = |name: &str, selector| {
        locker(
            name,
            json!({"clusterSelector": selector, "patches": [patch(&target, &format!("data: {{{name}: x}}"), &[])]}),
        )
    };
    let repo = fleet(&[lock("hub", Value::Null), lock("eu", json!({"matchLabels": {"region": "eu"}}))]);
    space.run(&repo, "enforce --once --cluster us", 0).says(&["no live patches"]);
    space.run(&repo, "enforce --once --cluster eu", 0);
    assert_eq!(space.get(&target)["data"], json!({"eu": "x"}));
    space.enforce(&repo, 0);
    assert_eq!(space.get(&target)["data"], json!({"eu": "x", "hub": "x"}));
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn kubeconfig_and_context_are_chosen_as_kubectl_does_and_a_lost_server_is_reported() {
    let mut server = ApiServer::new();
    let space = Space::on(&server);
    let repo =
        fleet(&[locker_of(&[patch(&space.apply(&config_map(&space.name, "target", json!({}))), "data: {a: b}", &[])])]);
    let text = std::fs::read_to_string(server.kubeconfig()).unwrap();
    repo.put(".config", text.replace(r#""current-context":"test""#, r#""current-context":"other""#));
    repo.run("enforce --once --kubeconfig .config").exits(1).says(&["no-cluster", "other"]);
    let chosen = "enforce --once --kubeconfig .config --context test";
    repo.run(chosen).exits(0).says(&["set .data.a"]);
    expect(repo.command().args(["enforce", "--once", "--context", "test"]).env("KUBECONFIG", ".absent:.config"), 0);
    server.stop();
    repo.run(chosen).exits(1).says(&["request-failed", "cannot be reached"]);
}
