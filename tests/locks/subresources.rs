//! `approval`, and any other subresource by its body.

use serde_json::{Value, json};

use crate::cluster::{Space, certificate_request, soon};
use crate::repo::*;

fn deciding(request: &Value, approval: Value) -> Repo {
    fleet(&[locker("lock", json!({"resources": [{"object": request, "subresources": {"approval": approval}}]}))])
}

fn writing(target: &Value, name: &str, operation: &str, body: Value) -> Repo {
    fleet(&[locker_of(&[
        json!({"targetObjectRef": reference(target), "subresources": {name: {"operation": operation, "body": body}}}),
    ])])
}

#[test]
#[ignore = "needs kube-apiserver, etcd and openssl"]
fn a_request_is_decided_once_and_for_good() {
    let space = Space::new();
    for (operation, decision, opposite) in [("update", "Approved", "Denied"), ("patch", "Denied", "Approved")] {
        let request = certificate_request(&format!("{}-{operation}", space.name));
        let condition = json!({"type": decision, "reason": "InGit", "message": "Reviewed", "lastUpdateTime": "2024-08-28T02:33:50Z"});
        let repo = deciding(&request, with(json!({"operation": operation}), condition.clone()));
        space.apply(repo.render("--strict").find(&request));
        space.enforce(&repo, 0).says(&["through `approval`"]);
        assert_eq!(space.enforce(&repo, 0).stderr, "");
        space.enforce(&deciding(&request, json!({"type": opposite})), 1).says(&["already"]);
        let conditions = space.get(&request)["status"]["conditions"].take();
        assert_eq!(
            conditions,
            json!([with(
                condition,
                json!({"status": "True", "lastTransitionTime": conditions[0]["lastTransitionTime"]})
            )])
        );
    }
}

#[test]
#[ignore = "needs kube-apiserver, etcd and openssl"]
fn a_request_that_differs_from_the_repos_is_left_alone() {
    let space = Space::new();
    let ours = certificate_request(&space.name);
    let approval = json!({"type": "Approved"});
    let by_patch = locker(
        "lock",
        json!({"resources": [{"object": ours}], "patches": [{"targetObjectRef": reference(&ours), "subresources": {"approval": approval}}]}),
    );
    for theirs in [
        certificate_request(&space.name),
        with(ours.clone(), json!({"spec": {"signerName": "example.com/other"}})),
        with(ours.clone(), json!({"spec": {"expirationSeconds": 999_999}})),
    ] {
        space.apply(&theirs);
        for repo in [deciding(&ours, approval.clone()), fleet(std::slice::from_ref(&by_patch))] {
            space.enforce(&repo, 1).says(&["not the one in the repo"]);
        }
        assert_eq!(space.get(&theirs)["status"], json!({}));
        space.delete(&theirs);
    }
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn scale_status_and_finalize_need_no_code_of_their_own() {
    let space = Space::new();
    space.define("sub.example.com", "Moon", "moons");
    let (web, moon) = (
        space.apply(&deployment(&space.name, "web")),
        space.apply(&object("sub.example.com/v1alpha1", "Moon", &space.name, "moon")),
    );
    let namespace = object("v1", "Namespace", "", &space.name);
    for (target, name, operation, body, pointer) in [
        (&web, "scale", "patch", json!({"spec": {"replicas": 3}}), "/spec/replicas"),
        (&web, "scale", "update", json!({"spec": {"replicas": 4}}), "/spec/replicas"),
        (&moon, "status", "patch", json!({"status": {"phase": "new"}}), "/status"),
        (&moon, "status", "update", json!({"status": {"phase": "full"}}), "/status"),
        (&namespace, "finalize", "update", json!({"spec": {"finalizers": ["example.com/a"]}}), "/spec"),
    ] {
        let (repo, before) = (writing(target, name, operation, body.clone()), space.writes());
        (0..2).for_each(|_| drop(space.enforce(&repo, 0)));
        assert_eq!(
            (space.get(target).pointer(pointer), space.writes()),
            (body.pointer(pointer), before + 1),
            "{name} {operation}"
        );
    }
    space.enforce(&writing(&moon, "scale", "patch", json!({})), 1).says(&["cannot write `scale`", "404"]);
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn a_subresource_is_healed_too() {
    let space = Space::new();
    let web = space.apply(&deployment(&space.name, "web"));
    let repo = writing(&web, "scale", "patch", json!({"spec": {"replicas": 0}}));
    let _enforcer = space.watch(&repo);
    for _ in 0..2 {
        soon(|| space.get(&web)["spec"]["replicas"].clone(), 0);
        space.tamper(&web, json!({"spec": {"replicas": 5}}));
    }
    soon(|| space.get(&web)["spec"]["replicas"].clone(), 0);
}
