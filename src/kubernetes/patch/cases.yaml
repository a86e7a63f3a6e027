# Each case patches `object` (the Deployment, unless it names another), and either gives `result`
# at the JSON pointer `at`, or fails with `error`. tests/locks/patch_types.rs sends the same patches
# to a real API server.
objects:
  deployment:
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: web
      labels: {first: "1", second: "2", third: "3", fourth: "4"}
      finalizers: [example.com/a, example.com/b]
    spec:
      selector: {matchLabels: {app: web}}
      strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}
      template:
        metadata: {labels: {app: web}}
        spec:
          nodeSelector: {disk: ssd}
          tolerations: [{key: a}]
          volumes: [{name: scratch, emptyDir: {}}]
          containers:
            - name: web
              image: web:1
              env: [{name: A}, {name: B}, {name: C}]
              ports: [{containerPort: 53, name: tcp}]
            - {name: log, image: "log:1", args: [-v]}
  account:
    apiVersion: v1
    kind: ServiceAccount
    metadata: {name: builder}
    imagePullSecrets: [{name: one}]
    secrets: [{name: one}]
  budget:
    apiVersion: policy/v1
    kind: PodDisruptionBudget
    metadata: {name: web}
    spec: {minAvailable: 1, selector: {matchLabels: {app: web}}}

strategic-merge-patch+json:
  - name: a new item comes first, and a named one keeps its place
    patch: {spec: {template: {spec: {containers: [{name: web, env: [{name: D}, {name: B, value: "2"}]}]}}}}
    at: /spec/template/spec/containers/0/env
    result: [{name: D}, {name: A}, {name: B, value: "2"}, {name: C}]
  - name: named items take the order of the patch
    patch: {spec: {template: {spec: {containers: [{name: web, env: [{name: C}, {name: A}]}]}}}}
    at: /spec/template/spec/containers/0/env
    result: [{name: B}, {name: C}, {name: A}]
  - name: an item is deleted
    patch: {spec: {template: {spec: {containers: [{name: web, $patch: delete}]}}}}
    at: /spec/template/spec/containers
    result: [{name: log, image: "log:1", args: [-v]}]
  - name: a list is replaced on request
    patch: {spec: {template: {spec: {containers: [{$patch: replace}, {name: only, image: "only:1"}]}}}}
    at: /spec/template/spec/containers
    result: [{name: only, image: "only:1"}]
  - name: a list without a merge key is always replaced
    patch: {spec: {template: {spec: {tolerations: [{key: b}]}}}}
    at: /spec/template/spec/tolerations
    result: [{key: b}]
  - name: the order is set
    patch: {spec: {template: {spec: {containers: [{name: web, $setElementOrder/env: [{name: C}, {name: D}, {name: A}], env: [{name: D}]}]}}}}
    at: /spec/template/spec/containers/0/env
    result: [{name: B}, {name: C}, {name: D}, {name: A}]
  - name: the order is set with nothing to merge
    patch: {metadata: {$setElementOrder/finalizers: [example.com/b, example.com/a]}}
    at: /metadata/finalizers
    result: [example.com/b, example.com/a]
  - name: scalars merge as a set
    patch: {metadata: {finalizers: [example.com/c, example.com/b]}}
    at: /metadata/finalizers
    result: [example.com/c, example.com/a, example.com/b]
  - name: a scalar is deleted
    patch: {metadata: {$deleteFromPrimitiveList/finalizers: [example.com/a]}}
    at: /metadata/finalizers
    result: [example.com/b]
  - name: null removes a key and the others keep their order
    patch: {metadata: {labels: {first: null, absent: null, fifth: "5"}}}
    at: /metadata/labels
    result: {second: "2", third: "3", fourth: "4", fifth: "5"}
  - name: a map is replaced
    patch: {metadata: {labels: {$patch: replace, only: "1"}}}
    at: /metadata/labels
    result: {only: "1"}
  - name: a map is emptied
    patch: {metadata: {labels: {$patch: delete}}}
    at: /metadata/labels
    result: {}
  - name: keys are retained in a map
    patch: {spec: {strategy: {$retainKeys: [type], type: Recreate}}}
    at: /spec/strategy
    result: {type: Recreate}
  - name: keys are retained in an item
    patch: {spec: {template: {spec: {volumes: [{name: scratch, $retainKeys: [name, secret], secret: {secretName: s}}]}}}}
    at: /spec/template/spec/volumes
    result: [{name: scratch, secret: {secretName: s}}]
  - name: nulls and directives that meet nothing are dropped
    patch: {spec: {template: {spec: {initContainers: [{name: gone, $patch: delete}, {name: init, image: "init:1", args: null}]}}}}
    at: /spec/template/spec/initContainers
    result: [{name: init, image: "init:1"}]
  - name: an account's pull secrets are replaced, though its secrets merge
    object: account
    patch: {imagePullSecrets: [{name: two}], secrets: [{name: two}]}
    at: ""
    result: {apiVersion: v1, kind: ServiceAccount, metadata: {name: builder}, imagePullSecrets: [{name: two}], secrets: [{name: two}, {name: one}]}
  - name: a budget's selector is replaced
    object: budget
    patch: {spec: {selector: {matchLabels: {tier: front}}}}
    at: /spec/selector
    result: {matchLabels: {tier: front}}
  - name: an item needs its merge key
    patch: {spec: {template: {spec: {containers: [{image: "web:2"}]}}}}
    error: lacks its merge key `name`
  - name: a directive must be known
    patch: {spec: {$patch: remove}}
    error: must be `replace` or `delete`
  - name: retained keys must cover the patch
    patch: {spec: {strategy: {$retainKeys: [rollingUpdate], type: Recreate}}}
    error: must list every key
  - name: the name stays
    patch: {metadata: {name: other}}
    error: cannot change `metadata.name`

merge-patch+json:
  - name: lists are replaced
    patch: {spec: {template: {spec: {containers: [{name: web, image: "web:2"}]}}}}
    at: /spec/template/spec/containers
    result: [{name: web, image: "web:2"}]
  - name: null removes a key and the others keep their order
    patch: {metadata: {labels: {first: null}, annotations: {new: "1", none: null}}}
    at: /metadata/labels
    result: {second: "2", third: "3", fourth: "4"}
  - name: it is a map
    patch: [{op: remove, path: /spec}]
    error: application/json-patch+json

json-patch+json:
  - name: removing and moving keep the order of keys
    patch: [{op: remove, path: /metadata/labels/first}, {op: move, from: /metadata/labels/second, path: /metadata/labels/example.com~1moved}]
    at: /metadata/labels
    result: {third: "3", fourth: "4", example.com/moved: "2"}
  - name: lists are appended to, inserted into and copied to
    patch:
      - {op: add, path: /spec/template/spec/containers/1/args/-, value: last}
      - {op: add, path: /spec/template/spec/containers/1/args/0, value: first}
      - {op: copy, from: /metadata/name, path: /spec/template/spec/containers/1/args/1}
    at: /spec/template/spec/containers/1/args
    result: [first, web, -v, last]
  - name: replacing a missing key adds it, and a missing key tests as null
    patch: [{op: test, path: /spec/paused, value: null}, {op: replace, path: /spec/paused, value: true}]
    at: /spec/paused
    result: true
  - name: a test fails
    patch: [{op: test, path: /metadata/name, value: other}]
    error: operation 1 fails at `/metadata/name`
  - name: a parent must exist
    patch: [{op: add, path: /spec/paused, value: true}, {op: add, path: /metadata/nothing/a, value: b}]
    error: operation 2 fails
  - name: an operation must be known
    patch: [{op: append, path: /spec}]
    error: operation 1 needs

apply-patch+yaml:
  - name: a new item comes last
    patch: {spec: {template: {spec: {containers: [{name: web, env: [{name: D}]}]}}}}
    at: /spec/template/spec/containers/0/env
    result: [{name: A}, {name: B}, {name: C}, {name: D}]
  - name: applied items take the order of the patch
    patch: {spec: {template: {spec: {containers: [{name: web, env: [{name: C, value: "3"}, {name: D}, {name: A}]}]}}}}
    at: /spec/template/spec/containers/0/env
    result: [{name: B}, {name: C, value: "3"}, {name: D}, {name: A}]
  - name: a port is known by its number and its protocol
    patch: {spec: {template: {spec: {containers: [{name: web, ports: [{containerPort: 53, protocol: TCP, name: dns}, {containerPort: 53, protocol: UDP}]}]}}}}
    at: /spec/template/spec/containers/0/ports
    result: [{containerPort: 53, name: dns, protocol: TCP}, {containerPort: 53, protocol: UDP}]
  - name: a set gains an item
    patch: {metadata: {finalizers: [example.com/c]}}
    at: /metadata/finalizers
    result: [example.com/a, example.com/b, example.com/c]
  - name: an atomic map is replaced
    patch: {spec: {template: {spec: {nodeSelector: {zone: a}}}}}
    at: /spec/template/spec/nodeSelector
    result: {zone: a}
  - name: an atomic list is replaced
    patch: {spec: {template: {spec: {tolerations: [{key: b}]}}}}
    at: /spec/template/spec/tolerations
    result: [{key: b}]
  - name: null leaves a map that others own
    patch: {metadata: {labels: null}}
    at: /metadata/labels
    result: {first: "1", second: "2", third: "3", fourth: "4"}
  - name: an item needs its key
    patch: {spec: {template: {spec: {containers: [{image: "web:2"}]}}}}
    error: lacks its merge key `name`
