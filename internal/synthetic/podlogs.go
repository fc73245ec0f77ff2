package synthetic

import (
	"fmt"
	"regexp"
	"strconv"
	"time"
)

const klogTime = "0102 15:04:05.000000"

// chatter is what healthy controllers print, commonest first. Each line is a
// klog level, a source position and a message in which {words} vary.
var chatter = parseChatter(
	`I httplog.go:132] "HTTP" verb="GET" URI="/apis/apps/v1/namespaces/{namespace}/{resource}?resourceVersion={number}" latency="{small}ms" audit-ID="{uuid}" srcIP="{address}:{number}" resp=200`,
	`I controller.go:187] "Reconciling" controller="{resource}" object="{namespace}/{pod}" reconcileID="{uuid}"`,
	`I reflector.go:368] Caches populated for *v1.{resource} from k8s.io/client-go/informers/factory.go:160`,
	`I status_controller.go:225] clusteroperator/{operator} diff {"status":{"conditions":[{"message":"All is well","reason":"AsExpected","status":"False","type":"Progressing"}]}}`,
	`I request.go:700] Waited for 1.{number}s due to client-side throttling, not priority and fairness, request: GET:https://172.30.0.1:443/api/v1/namespaces/{namespace}/{resource}`,
	`I event.go:377] Event(v1.ObjectReference{Kind:"Deployment", Namespace:"{namespace}", Name:"{operator}-operator", APIVersion:"apps/v1"}): type: 'Normal' reason: 'OperatorStatusChanged' Status changed`,
	`I base_controller.go:73] Caches are synced for {operator}Controller`,
	`I sync_worker.go:1014] Done syncing for {resource} "{namespace}/{operator}" ({small} of 903)`,
	`I leaderelection.go:268] successfully renewed lease {namespace}/{operator}-lock`,
	`I kubelet.go:2453] "SyncLoop (PLEG): event for pod" pod="{namespace}/{pod}" event={"Type":"ContainerStarted","Data":"{hash}"}`,
	`I pods.go:220] [{namespace}/{pod}] addLogicalPort took {small}.{number}ms, libovsdb time {small}ms`,
	`W reflector.go:561] k8s.io/client-go/informers/factory.go:160: failed to list *v1.{resource}: Get "https://172.30.0.1:443/api/v1/{resource}?resourceVersion={number}": dial tcp 172.30.0.1:443: connect: connection refused`,
	`I scheduler.go:314] "Successfully bound pod to node" pod="{namespace}/{pod}" node="{address}" evaluatedNodes=6 feasibleNodes=3`,
	`E base_controller.go:271] {operator}Controller reconciliation failed: Operation cannot be fulfilled on {resource} "{operator}": the object has been modified; please apply your changes to the latest version and try again`,
)

var resources = []string{"configmaps", "deployments", "endpoints", "leases", "nodes", "pods", "routes", "services"}

// template is a line's level, then fixed text with the name of a variable after each piece but the last.
type template struct {
	level        byte
	fixed, words []string
}

func parseChatter(lines ...string) (templates []template) {
	variable := regexp.MustCompile(`\{[a-z]+\}`)
	for _, line := range lines {
		templates = append(templates, template{line[0], variable.Split(line[2:], -1), variable.FindAllString(line, -1)})
	}
	return templates
}

// talker is one program, which speaks of the same few objects again and again.
type talker struct {
	dice
	pods, addresses, uuids, hashes, numbers []string
}

func (w *renderer) newTalker() talker {
	t := talker{dice: w.dice}
	for range 6 {
		t.pods, t.addresses = append(t.pods, w.pod(oneOf(w.dice, clusterOperators))), append(t.addresses, w.address())
		t.uuids, t.hashes = append(t.uuids, w.uuid()), append(t.hashes, w.hex(64))
		t.numbers = append(t.numbers, strconv.Itoa(10_000+w.IntN(50_000)))
	}
	return t
}

func (t talker) appendLine(log []byte, at time.Time) []byte {
	line := chatter[min(t.IntN(len(chatter)), t.IntN(len(chatter)+4))]
	log = append(at.AppendFormat(append(log, line.level), klogTime), "       1 "...)
	for i, word := range line.words {
		log = append(append(log, line.fixed[i]...), t.word(word)...)
	}
	return append(append(log, line.fixed[len(line.words)]...), '\n')
}

func (t talker) word(name string) string {
	switch name {
	case "{namespace}":
		return "openshift-" + oneOf(t.dice, clusterOperators)
	case "{operator}":
		return oneOf(t.dice, clusterOperators)
	case "{resource}":
		return oneOf(t.dice, resources)
	case "{pod}":
		return oneOf(t.dice, t.pods)
	case "{address}":
		return oneOf(t.dice, t.addresses)
	case "{uuid}":
		return oneOf(t.dice, t.uuids)
	case "{hash}":
		return oneOf(t.dice, t.hashes)
	case "{small}":
		return strconv.Itoa(t.IntN(900))
	}
	return oneOf(t.dice, t.numbers)
}

func (w *renderer) writePodLogs(pods, lines int) {
	for n := range pods {
		name, t, at := clusterOperators[n%len(clusterOperators)], w.newTalker(), w.start.Add(20*time.Minute)
		var log []byte
		for range lines {
			at = at.Add(w.between(0, 2*time.Second))
			log = t.appendLine(append(at.AppendFormat(log, "2006-01-02T15:04:05.000000000Z"), ' '), at)
		}
		w.artifact(gatherStep, fmt.Sprintf("pods/openshift-%s_%s_operator.log", name, w.pod(name+"-operator")), log)
	}
}

func (w *renderer) writeJournal(lines int) {
	node, t, at := w.cluster+"-master-0", w.newTalker(), w.start.Add(10*time.Minute)
	var log []byte
	for range lines {
		at = at.Add(w.between(0, time.Second))
		log = t.appendLine(append(at.AppendFormat(log, "Jan 02 15:04:05.000000 "), node+" kubenswrapper[2417]: "...), at)
	}
	w.artifact(gatherStep, "nodes/"+node+"/journal", log)
}
