//! `observe`.

use std::fs;

use serde_json::json;

use crate::cluster::Space;
use crate::repo::*;

const GREENHOUSE: &str = "greenhouse.sap/v1alpha1";

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn observed_plugins_feed_references_and_leave_when_they_are_gone() {
    let space = Space::new();
    space.define("greenhouse.sap", "Plugin", "plugins");
    let plugin = |name, option| {
        with(
            object(GREENHOUSE, "Plugin", &space.name, name),
            json!({"spec": {"pluginDefinitionRef": {"name": "app"}, "optionValues": [option]}}),
        )
    };
    let elsewhere = space.apply(&plugin("elsewhere", json!({"name": "host", "value": "example.com"})));
    let reference = json!({"kind": "Plugin", "name": "elsewhere", "expression": "spec.optionValues[0].value"});
    let repo = fleet(&[plugin("reader", json!({"name": "to", "valueFrom": {"ref": reference}}))]);
    repo.config("");

    space.run(&repo, "observe", 0).says(&["observed/plugins.yaml"]);
    assert_eq!(repo.render("").0[0]["spec"]["optionValues"], json!([{"name": "to", "value": "example.com"}]));
    space.run(&repo, &format!("observe --cluster eu --namespace {}", space.name), 0);
    assert!(!fs::read_to_string(repo.root().join("observed/eu/plugins.yaml")).unwrap().contains("managedFields"));
    space.run(&repo, "observe --cluster ../eu", 1);

    expect(repo.command().args(["observe"]).env("KUBECONFIG", space.account()), 1).says(&["403 Forbidden"]);
    assert!(repo.root().join("observed/plugins.yaml").exists());
    space.delete(&elsewhere);
    space.run(&repo, "observe", 0);
    assert!(!repo.root().join("observed/plugins.yaml").exists());
}

#[test]
#[ignore = "needs kube-apiserver and etcd"]
fn an_observed_locker_warns_of_moving_in_and_holds_no_secret_data() {
    let space = Space::new();
    space.define("redhatcop.redhat.io", "ResourceLocker", "resourcelockers");
    let login = secret("shop", "login", json!({"word": "hunter2"}));
    let lock = locker(
        "lock",
        json!({"resources": [{"object": login}], "patches": [patch(&login, "stringData: {more: hunter2}", &[])]}),
    );
    space.apply(&with(
        lock.clone(),
        json!({"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": lock.to_string()}}}),
    ));
    let repo = fleet(&[lock]);
    space.run(&repo, "observe", 0);
    let observed = fs::read_to_string(repo.root().join("observed/resourcelockers.yaml")).unwrap();
    assert!(observed.contains("name: login") && !observed.contains("hunter2"), "{observed}");
    repo.warns("render", &["moving-in"]);
}
