apiVersion: apps/v1
kind: Deployment
metadata:
  name: matchmaker
spec:
  # It remembers the match that it is filling, so two would each fill their own.
  replicas: 1
  selector:
    matchLabels: { app: matchmaker }
  template:
    metadata:
      labels: { app: matchmaker }
    spec:
      serviceAccountName: matchmaker
      securityContext:
        runAsNonRoot: true
      containers:
        - name: matchmaker
          image: arena:1
          command: [matchmaker]
          args: [--listen, "0.0.0.0:8000", --cluster, "https://kubernetes.default.svc", --secret, /secret/secret]
          ports:
            - { name: http, containerPort: 8000 }
          readinessProbe:
            tcpSocket: { port: http }
          resources:
            requests: { cpu: 50m, memory: 32Mi }
            limits: { memory: 128Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: secret, mountPath: /secret, readOnly: true }
      volumes:
        - name: secret
          secret: { secretName: arena }
---
# Only inside the cluster, as it has no login and no TLS.
apiVersion: v1
kind: Service
metadata:
  name: matchmaker
spec:
  selector: { app: matchmaker }
  ports:
    - { name: http, port: 8000, targetPort: http }
