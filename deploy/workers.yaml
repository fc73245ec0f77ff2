# Workers for a backfill, with the service account of cronjob.yaml. Scale them
# up for `flakehouse ingest --temporal ...`, and to zero afterwards.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: flakehouse-worker
spec:
  replicas: 10
  selector:
    matchLabels:
      app: flakehouse-worker
  template:
    metadata:
      labels:
        app: flakehouse-worker
    spec:
      serviceAccountName: flakehouse
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: worker
          image: registry.example.com/flakehouse:latest
          args: [worker, --temporal, "temporal.example.com:7233", --log-format, json]
          envFrom:
            - secretRef: # may hold FLAKEHOUSE_TEMPORAL_API_KEY
                name: flakehouse
                optional: true
          resources:
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              cpu: "2"
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: scratch
              mountPath: /tmp
      volumes:
        - name: scratch
          emptyDir:
            sizeLimit: 20Gi
