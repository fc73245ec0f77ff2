package kube

import (
	"cmp"
	"strings"

	"github.com/flakehouse/flakehouse/extract/internal/clock"
	"github.com/flakehouse/flakehouse/extract/internal/format"
	"github.com/flakehouse/flakehouse/extract/table"
)

// object has the fields of every kind that gives rows.
type object struct {
	Kind     string `json:"kind" yaml:"kind"`
	Metadata struct {
		Name      string `json:"name" yaml:"name"`
		Namespace string `json:"namespace" yaml:"namespace"`
		UID       string `json:"uid" yaml:"uid"`
	} `json:"metadata" yaml:"metadata"`
	Status status `json:"status" yaml:"status"`

	// An event, in the names of core/v1 and then of events.k8s.io/v1.
	Type      string    `json:"type" yaml:"type"`
	Reason    string    `json:"reason" yaml:"reason"`
	Namespace string    `json:"namespace" yaml:"namespace"`
	EventTime string    `json:"eventTime" yaml:"eventTime"`
	Series    series    `json:"series" yaml:"series"`
	Involved  reference `json:"involvedObject" yaml:"involvedObject"`
	Message   string    `json:"message" yaml:"message"`
	Reporter  string    `json:"reportingComponent" yaml:"reportingComponent"`
	Source    source    `json:"source" yaml:"source"`
	Count     int64     `json:"count" yaml:"count"`
	First     string    `json:"firstTimestamp" yaml:"firstTimestamp"`
	Last      string    `json:"lastTimestamp" yaml:"lastTimestamp"`

	Regarding  reference `json:"regarding" yaml:"regarding"`
	Note       string    `json:"note" yaml:"note"`
	Controller string    `json:"reportingController" yaml:"reportingController"`
	OldSource  source    `json:"deprecatedSource" yaml:"deprecatedSource"`
	OldCount   int64     `json:"deprecatedCount" yaml:"deprecatedCount"`
	OldFirst   string    `json:"deprecatedFirstTimestamp" yaml:"deprecatedFirstTimestamp"`
	OldLast    string    `json:"deprecatedLastTimestamp" yaml:"deprecatedLastTimestamp"`
}

type reference struct {
	Kind      string `json:"kind" yaml:"kind"`
	Name      string `json:"name" yaml:"name"`
	Namespace string `json:"namespace" yaml:"namespace"`
}

type source struct {
	Component string `json:"component" yaml:"component"`
}

type series struct {
	Count int64  `json:"count" yaml:"count"`
	Last  string `json:"lastObservedTime" yaml:"lastObservedTime"`
}

type status struct {
	Conditions []struct {
		Type    string `json:"type" yaml:"type"`
		Status  string `json:"status" yaml:"status"`
		Reason  string `json:"reason" yaml:"reason"`
		Message string `json:"message" yaml:"message"`
		Since   string `json:"lastTransitionTime" yaml:"lastTransitionTime"`
	} `json:"conditions" yaml:"conditions"`
	Desired struct {
		Version string `json:"version" yaml:"version"`
	} `json:"desired" yaml:"desired"`
	Related []struct{} `json:"relatedObjects" yaml:"relatedObjects"`

	Phase          string      `json:"phase" yaml:"phase"`
	Reason         string      `json:"reason" yaml:"reason"`
	Message        string      `json:"message" yaml:"message"`
	InitContainers []container `json:"initContainerStatuses" yaml:"initContainerStatuses"`
	Containers     []container `json:"containerStatuses" yaml:"containerStatuses"`
}

// document is one JSON or YAML file, or one within a log.
type document struct {
	file *format.File
	// backlog is nil within a log, where an object must be added before the lines that follow it.
	backlog *backlog
	// used, unused and secrets count its objects.
	used, unused, secrets int
}

// kindOf goes by an object's shape where, as in a typed list, it states no kind.
func (o *object) kindOf() string {
	switch {
	case o.Kind != "":
		return o.Kind
	case o.Reason != "" && (o.Message != "" || o.Note != "" || o.Involved.Kind != ""):
		return "Event"
	case o.Status.Desired.Version != "":
		return "ClusterVersion"
	case o.Status.Phase != "" && o.Metadata.Namespace != "" && len(o.Status.Conditions) > 0:
		return "Pod"
	}
	for _, c := range o.Status.Conditions {
		switch {
		case c.Type == "MemoryPressure":
			return "Node"
		case o.Metadata.Namespace == "" && (c.Type == "Progressing" || len(o.Status.Related) > 0):
			return "ClusterOperator"
		}
	}
	return ""
}

func givesRows(kind string) bool {
	return kind == "Event" || kind == "ClusterOperator" || kind == "ClusterVersion" || kind == "Pod" || kind == "Node"
}

// passOver counts an object of a kind that gives no rows.
// A kubeconfig has no metadata, which tells it from an operator's object of the kind Config.
func (d *document) passOver(kind string, hasMetadata bool) {
	switch {
	case kind == "Secret" || kind == "SecretList" || kind == "Config" && !hasMetadata:
		d.secrets++
	case kind != "":
		d.unused++
	}
}

func (d *document) add(o *object, line int64) {
	switch kind := o.kindOf(); kind {
	case "Event":
		d.addEvent(o, line)
	case "ClusterOperator":
		d.addConditions(o, o.Metadata.Name, line)
	case "ClusterVersion":
		d.addConditions(o, versionOperator, line)
		d.file.Run.Release = cmp.Or(o.Status.Desired.Version, d.file.Run.Release)
	case "Pod":
		addPod(d.file, o.pod(line))
	case "Node":
		d.addNode(o, line)
	default:
		d.passOver(kind, o.Metadata.Name != "")
		return
	}
	d.used++
}

func (d *document) addEvent(o *object, line int64) {
	about := cmp.Or(o.Involved, o.Regarding)
	first := clock.Parse(cmp.Or(o.First, o.OldFirst, o.EventTime))
	last := cmp.Or(clock.Parse(cmp.Or(o.Series.Last, o.Last, o.OldLast)), first)
	e := &event{
		id: cmp.Or(o.Metadata.UID, o.Metadata.Name), first: first, last: last, Line: line,
		subject:     &subject{Namespace: cmp.Or(about.Namespace, o.Metadata.Namespace, o.Namespace), Kind: strings.ToLower(about.Kind), Name: about.Name},
		happening:   &happening{Type: o.Type, Reason: o.Reason, Component: cmp.Or(o.Source.Component, o.Reporter, o.Controller, o.OldSource.Component)},
		Occurrences: max(1, cmp.Or(o.Series.Count, o.Count, o.OldCount)), Message: strings.TrimSpace(cmp.Or(o.Message, o.Note)),
	}
	if e.id == "" {
		e.table = -1
	}
	d.saw(first)
	d.saw(last)
	addEvent(d.file, e)
}

func (d *document) saw(at int64) {
	if run := d.file.Run; at != 0 {
		run.Saw(at)
		run.Anchor = run.Last
	}
}

func (d *document) addConditions(o *object, operator string, line int64) {
	for _, c := range o.Status.Conditions {
		since := clock.Parse(c.Since)
		d.saw(since)
		AddCondition(d.file, Condition{Source: fromObject, Operator: table.Operator{
			Operator: operator, Condition: c.Type, Status: c.Status, Reason: c.Reason, Message: c.Message, Since: format.Time(since), Line: line,
		}})
	}
}

func (d *document) addNode(o *object, line int64) {
	for _, c := range o.Status.Conditions {
		if c.Type == "Ready" && c.Status != "True" {
			d.file.Note(nil, &format.Clue{
				Role: table.RoleCondition, Level: table.Error, Component: "nodes", State: "Ready=" + c.Status, Reason: c.Reason, Line: line, Fault: true,
				Text: "Node " + o.Metadata.Name + " is not ready: " + c.Reason + ": " + c.Message,
			})
		}
	}
}
