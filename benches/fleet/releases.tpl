{{- $layers := .Values.layers }}
{{- range $site, $zone := .Values.zones }}
{{- range $app, $own := get $layers $site }}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: {{ $app }}-{{ $site }}}
spec:
  chart: {spec: {chart: app, version: 1.0.0, sourceRef: {kind: HelmRepository, name: example}}}
  kubeConfig: {secretRef: {name: {{ $site }}}}
  releaseName: {{ $app }}
  interval: 10m
  values:
    {{- mergeOverwrite (deepCopy $.Values.defaults) (get $layers.all $app) (index $layers $zone $app) $own | toYaml | nindent 4 }}
{{- end }}
{{- end }}
