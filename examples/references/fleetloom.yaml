apiVersion: fleetloom.dev/v1alpha1
kind: Fleet
spec:
  target: flux
  namespace: platform
  baseDomain: example.com
  injectGlobals: false
