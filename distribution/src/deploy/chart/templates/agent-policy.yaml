{{- if .Values.agent.namespaces }}
{{- $api := "" }}
{{- range list "admissionregistration.k8s.io/v1beta1" "admissionregistration.k8s.io/v1" }}
{{- if $.Capabilities.APIVersions.Has (print . "/MutatingAdmissionPolicy") }}{{ $api = . }}{{ end }}
{{- end }}
{{- $api = required "agent.namespaces needs a cluster with MutatingAdmissionPolicy, such as Kubernetes 1.36" $api }}
{{- $name := print .Release.Name "-agent." .Release.Namespace }}
{{- $options := concat (list (print "collector=" (include "stallpoint.url" .)) "tokenFile=/stallpoint/secret/token") .Values.agent.options | join "," }}
{{- if regexMatch "[\\s\"']" $options }}
{{- fail "agent.options may hold no spaces or quotes: Flink's JVMs would not start" }}
{{- end }}
# The jar and the option that loads it come in one change, so no JVM gets one without the other.
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "stallpoint.labels" . | nindent 4 }}
spec:
  # A pod that cannot be changed starts without the agent.
  failurePolicy: Ignore
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}
    namespaceSelector:
      matchExpressions:
        - {key: kubernetes.io/metadata.name, operator: In, values: {{ toJson .Values.agent.namespaces }}}
    objectSelector:
      matchExpressions:
        - {key: type, operator: In, values: [flink-native-kubernetes, flink-standalone-kubernetes]}
        - {key: stallpoint.io/agent, operator: NotIn, values: ["off"]}
  matchConditions:
    - name: has-no-agent
      expression: >-
        !object.spec.?volumes.orValue([]).exists(v, v.name.startsWith("stallpoint"))
    - name: leaves-the-variable-free
      expression: >-
        object.spec.containers.exists(c, c.name == "flink-main-container"
          && !c.?env.orValue([]).exists(e, e.name == "_JAVA_OPTIONS"))
  variables:
    - name: index
      expression: object.spec.containers.map(c, c.name).indexOf("flink-main-container")
    - name: main
      expression: '"/spec/containers/" + string(variables.index)'
  mutations:
    # One patch, so that it applies wholly or not at all.
    - patchType: JSONPatch
      jsonPatch:
        # Not JAVA_TOOL_OPTIONS, which would replace the one that many images and jobs set.
        expression: >-
          (has(object.spec.volumes) ? [] : [JSONPatch{op: "add", path: "/spec/volumes", value: []}])
          + (has(object.spec.initContainers) ? [] : [JSONPatch{op: "add", path: "/spec/initContainers", value: []}])
          + (has(object.spec.containers[variables.index].env) ? []
            : [JSONPatch{op: "add", path: variables.main + "/env", value: []}])
          + (has(object.spec.containers[variables.index].volumeMounts) ? []
            : [JSONPatch{op: "add", path: variables.main + "/volumeMounts", value: []}])
          + [
            JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{
              name: "stallpoint", emptyDir: Object.spec.volumes.emptyDir{} }},
            JSONPatch{op: "add", path: "/spec/volumes/-", value: Object.spec.volumes{
              name: "stallpoint-token",
              secret: Object.spec.volumes.secret{secretName: {{ toJson .Values.agent.tokenSecret }}, optional: true} }},
            JSONPatch{op: "add", path: variables.main + "/env/-", value: Object.spec.containers.env{
              name: "_JAVA_OPTIONS",
              value: {{ print "-javaagent:/stallpoint/lib/stallpoint-agent.jar=" $options | toJson }} }},
            JSONPatch{op: "add", path: variables.main + "/volumeMounts/-", value: Object.spec.containers.volumeMounts{
              name: "stallpoint", mountPath: "/stallpoint/lib", readOnly: true}},
            JSONPatch{op: "add", path: variables.main + "/volumeMounts/-", value: Object.spec.containers.volumeMounts{
              name: "stallpoint-token", mountPath: "/stallpoint/secret", readOnly: true}},
            JSONPatch{op: "add", path: "/spec/initContainers/-", value: Object.spec.initContainers{
              name: "stallpoint",
              image: {{ include "stallpoint.image" . | toJson }},
              command: ["cp", "/opt/stallpoint/lib/stallpoint-agent.jar", "/stallpoint/"],
              volumeMounts: [Object.spec.initContainers.volumeMounts{name: "stallpoint", mountPath: "/stallpoint"}],
              resources: Object.spec.initContainers.resources{
                requests: {"cpu": "100m", "memory": "64Mi"}, limits: {"cpu": "100m", "memory": "64Mi"} },
              securityContext: Object.spec.initContainers.securityContext{
                runAsNonRoot: object.spec.?securityContext.?runAsUser.orValue(1) != 0,
                allowPrivilegeEscalation: false,
                readOnlyRootFilesystem: true,
                capabilities: Object.spec.initContainers.securityContext.capabilities{drop: ["ALL"]},
                seccompProfile: Object.spec.initContainers.securityContext.seccompProfile{type: "RuntimeDefault"} } }}]
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "stallpoint.labels" . | nindent 4 }}
spec:
  policyName: {{ $name }}
{{- end }}
