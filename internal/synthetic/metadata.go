package synthetic

import (
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/flakehouse/flakehouse/extract/table"
)

// object is JSON of a shape that belongs to another program, and is only written here.
type object map[string]any

func (o object) json() []byte {
	data, err := json.MarshalIndent(o, "", "  ")
	if err != nil {
		panic(err) // only strings, numbers and times go in
	}
	return append(data, '\n')
}

func (w *renderer) finished(passed bool) []byte {
	result := table.Success
	if w.fault == aborted {
		result = table.Aborted
	} else if !passed {
		result = table.Failure
	}
	return object{"timestamp": w.now.Unix(), "passed": passed, "result": strings.ToUpper(string(result))}.json()
}

func (w *renderer) writeMetadata() {
	started := object{"timestamp": w.start.Unix()}
	spec := object{"type": "periodic", "job": w.job.name, "agent": "kubernetes"}
	annotations := object{"release.openshift.io/tag": w.payload}
	if p := w.pull; p != nil {
		started["pull"], started["repos"] = fmt.Sprint(p.number), object{org + "/" + repo: fmt.Sprintf("main:%s,%d:%s", p.base, p.number, p.head)}
		spec["type"], annotations = "presubmit", object{}
		spec["refs"] = object{"org": org, "repo": repo, "base_ref": "main", "base_sha": p.base, "pulls": []object{{"number": p.number, "sha": p.head}}}
	}
	status := object{
		"startTime": w.start.Format(time.RFC3339), "state": "pending", "build_id": w.buildID(),
		"url": "https://prow.example.com/view/gs/" + bucketName + "/" + w.dir(),
	}
	if w.fault != unfinished {
		status["state"], status["completionTime"] = w.result(), w.now.Format(time.RFC3339)
		w.files["finished.json"] = w.finished(w.result() == table.Success)
		w.files["build-log.txt"] = w.buildLog.Bytes()
	}
	w.files["started.json"] = started.json()
	w.files["prowjob.json"] = object{
		"kind": "ProwJob", "apiVersion": "prow.k8s.io/v1", "metadata": object{"name": w.uuid(), "annotations": annotations}, "spec": spec, "status": status,
	}.json()
}
