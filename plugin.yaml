apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: fleetloom
spec:
  generate:
    command: [fleetloom, argocd, generate]
