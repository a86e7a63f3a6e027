//! The project's `plugin.yaml` under a real Argo CD, from a commit to objects in a real API server.
//!
//! Argo CD's controller cannot be told to listen on loopback only, so the test runs in a network namespace of its own.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::apiserver::ApiServer;
use crate::charts::{Process, Repository, package, wait_for_listener};
use crate::fixtures::{BROKEN, locker, project, search_path};
use crate::support::{Repo, overrides, preset};

const ISOLATED: &str = "FLEETLOOM_TEST_ISOLATED";

/// The variables that say where Argo CD writes.
const FOLDERS: [&str; 6] =
    ["HOME", "TMPDIR", "ARGOCD_PLUGINSOCKFILEPATH", "ARGOCD_GNUPGHOME", "ARGOCD_TLS_DATA_PATH", "ARGOCD_SSH_DATA_PATH"];

const INSTALLATION: &str = "
{apiVersion: v1, kind: Namespace, metadata: {name: argocd}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: argocd-cm, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}}
---
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, namespace: argocd, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: test}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default, namespace: argocd}
spec: {sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}], clusterResourceWhitelist: [{group: '*', kind: '*'}]}
";

/// One that takes any field.
fn crd(kind: &str) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    format!(
        "---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {{name: {plural}.argoproj.io}}
spec:
  group: argoproj.io
  scope: Namespaced
  names: {{kind: {kind}, plural: {plural}}}
  versions:
    - {{name: v1alpha1, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}
"
    )
}

/// Redis, the sidecar, the repo server and the controller. `KUBECONFIG` is what they take for `in-cluster`.
fn start_argocd(repo: &Repo) -> Vec<Process> {
    repo.put("../crds.yaml", crd("Application") + &crd("AppProject")).put("../argocd.yaml", INSTALLATION);
    repo.shell("kubectl apply -f ../crds.yaml; kubectl wait --for=condition=Established crd --all; kubectl apply -f ../argocd.yaml").exits(0);
    repo.put("../argocd/plugin.yaml", std::fs::read(project("plugin.yaml")).unwrap());
    let home = repo.root().with_file_name("argocd");
    let start = |program: &str, role: &str, flags: &str| {
        let mut command = Command::new(program);
        command.envs(repo.command().get_envs().filter_map(|(name, value)| Some((name, value?))));
        for folder in FOLDERS {
            let path = home.join(folder);
            std::fs::create_dir_all(&path).unwrap();
            command.env(folder, path);
        }
        command.envs([
            ("ARGOCD_BINARY_NAME", role),
            ("ARGOCD_GPG_ENABLED", "false"),
            ("ARGOCD_FAKE_IN_CLUSTER", "true"),
        ]);
        command.env("PATH", search_path()).args(flags.split(' ')).current_dir(&home);
        Process(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    };
    let mut processes = vec![
        start("redis-server", "", "--bind 127.0.0.1"),
        start("argocd", "argocd-cmp-server", "--config-dir-path ."),
        start("argocd", "argocd-repo-server", "--address 127.0.0.1 --redis 127.0.0.1:6379 --disable-tls"),
    ];
    wait_for_listener("127.0.0.1:8081");
    let peers = "--redis 127.0.0.1:6379 --repo-server 127.0.0.1:8081 --commit-server 127.0.0.1:8086";
    processes.push(start(
        "argocd",
        "argocd-application-controller",
        &format!("-n argocd --repo-server-plaintext {peers}"),
    ));
    processes
}

/// Waits until `kubectl get` prints the text, and has Argo CD look for new commits meanwhile.
#[track_caller]
fn soon(repo: &Repo, query: &str, text: &str) {
    let started = Instant::now();
    while !repo.shell(&format!("kubectl get {query}")).stdout.contains(text) {
        let state = || repo.shell("kubectl get applications -n argocd -o yaml").stdout;
        assert!(started.elapsed() < Duration::from_secs(180), "no `{text}` in {query}:\n{}", state());
        repo.shell("kubectl annotate applications --all -n argocd --overwrite argocd.argoproj.io/refresh=normal");
        std::thread::sleep(Duration::from_secs(2));
    }
}

fn edit(repo: &Repo, file: &str, from: &str, to: &str) {
    repo.put(file, std::fs::read_to_string(repo.root().join(file)).unwrap().replace(from, to));
}

fn uid(repo: &Repo, object: &str) -> String {
    repo.shell(&format!("kubectl get {object} -o jsonpath='{{.metadata.uid}} {{.metadata.deletionTimestamp}}'"))
        .exits(0)
        .stdout
}

#[test]
#[ignore = "needs argocd, redis-server, kube-apiserver, etcd, kubectl, helm, git, unshare and ip"]
fn from_an_empty_folder_to_a_synced_fleet() {
    if std::env::var_os(ISOLATED).is_none() {
        let mut again = Command::new("unshare");
        again.args(["--map-root-user", "--net", "sh", "-c", r#"ip link set lo up && exec "$@""#, "sh"]);
        again.arg(std::env::current_exe().unwrap()).args([
            "--ignored",
            "--exact",
            std::thread::current().name().unwrap(),
        ]);
        let output = again.env(ISOLATED, "1").output().unwrap();
        let said = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap()).concat();
        return assert!(output.status.success() && said.contains("1 passed"), "{said}");
    }
    let (server, mut repo) = (ApiServer::new(), Repo::empty());
    repo.env("KUBECONFIG", server.kubeconfig().to_str().unwrap());
    let _argocd = start_argocd(&repo);
    package(&repo, false);
    let charts = Repository::serve(&repo, false);

    // The starter, with a chart that is at hand.
    repo.remove("app.yaml")
        .shell("git init -q -b main; git remote add origin \"file://$PWD\"; fleetloom init --target argocd")
        .exits(0);
    let chart = format!("name: app\n    repository: {}\n    version: 1.0.0", charts.url);
    edit(
        &repo,
        "definitions/podinfo.yaml",
        "name: podinfo\n    repository: https://stefanprodan.github.io/podinfo\n    version: 6.7.1",
        &chart,
    );
    repo.commit().shell("fleetloom bootstrap | kubectl apply -f -").exits(0);
    let (application, release) = ("application podinfo-in-cluster -n argocd", "configmap app -n podinfo");
    soon(&repo, &format!("{release} -o jsonpath={{.data}}"), "Hello from in-cluster");
    let before = [uid(&repo, application), uid(&repo, release)];

    // A secret reaches the chart through the sidecar, and never the Application.
    edit(&repo, "fleetloom.yaml", "spec:\n", "spec:\n  argocd: {renderSecrets: true}\n");
    repo.put("s.yaml", "password: hunter2").put("secrets.yaml", overrides("secrets", "secretFiles: [s.yaml]")).commit();
    soon(&repo, &format!("{release} -o jsonpath={{.data}}"), "hunter2");
    assert!(!repo.shell("kubectl get applications -n argocd -o yaml").exits(0).stdout.contains("hunter2"));

    // A lock heals all but its excluded paths.
    repo.put("lock.yaml", locker("{}")).commit();
    let locked = "configmap flags.v1 -n default -o jsonpath={.data}";
    soon(&repo, locked, r#"{"fixed":"a","free":"a"}"#);
    // Right after its first sync Argo CD may start a second, which puts back what it read before our change.
    let keeps_the_free_field = (0..3).any(|_| {
        repo.shell(r#"kubectl patch configmap flags.v1 -n default -p '{"data":{"fixed":"b","free":"b"}}'"#).exits(0);
        soon(&repo, locked, r#""fixed":"a""#);
        repo.shell(&format!("kubectl get {locked}")).exits(0).stdout.contains(r#""free":"b""#)
    });
    assert!(keeps_the_free_field);

    // Sharding is turned on as docs/argocd.md says.
    repo.shell(r#"kubectl patch application fleetloom-default -n argocd --type merge -p '{"spec":{"syncPolicy":{"automated":{"prune":false}}}}'"#).exits(0);
    edit(&repo, "fleetloom.yaml", "renderSecrets", "sharded: true, renderSecrets");
    soon(
        repo.commit(),
        &format!("{application} -o jsonpath={{.metadata.annotations}}"),
        "fleetloom-default-for-in-cluster:",
    );
    soon(&repo, "application fleetloom-default -n argocd -o jsonpath={.status.sync.status}", "Synced");
    repo.shell("fleetloom bootstrap | kubectl apply -f -").exits(0);

    // A broken commit prunes nothing.
    let broken = preset("broken", BROKEN).replace("tier: prod", "apps: enabled").replace("name: app", "name: podinfo");
    repo.remove("presets/podinfo.yaml").remove("layers/production.yaml").put("broken.yaml", broken).commit();
    soon(&repo, "application fleetloom-default-for-in-cluster -n argocd -o jsonpath={.status.conditions}", "nope");
    assert_eq!([uid(&repo, application), uid(&repo, release)], before);
}
