# The matchmaker may allocate, and nothing else. The servers' sidecars use the account `agones-sdk`, which
# Agones makes in each namespace that it is installed for.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: matchmaker
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: matchmaker
rules:
  - apiGroups: [allocation.agones.dev]
    resources: [gameserverallocations]
    verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: matchmaker
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: matchmaker
subjects:
  - kind: ServiceAccount
    name: matchmaker
