package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/flakehouse/flakehouse/extract"
)

// BenchmarkRun reads each form at two sizes; equal speeds show that time is linear in the input.
// Every line is distinct, so the cache of signatures helps only from the second pass on.
func BenchmarkRun(b *testing.B) {
	for _, form := range []struct{ name, start, line string }{
		{"klog", "", `2026-03-09T12:00:01.123456789Z I0309 12:00:01.123456       1 sync.go:24] "Synced" pod="openshift-dns/dns-default-%d" took="12ms"` + "\n"},
		{"journal", "", "Mar 09 12:00:01 master-0 crio[123]: Started container %d of pod openshift-dns/dns-default\n"},
		{"installer", "", `time="2026-03-09T12:00:01Z" level=debug msg="aws_vpc.a[%d]: Creation complete after 2s [id=vpc-0a]"` + "\n"},
		{"ansible", "", "TASK [role : task %d] ***\nfatal: [a]: FAILED! => {\"msg\": \"no\"}\n...ignoring\n"},
		{"junit", "<testsuite>", `<testcase name="[sig-node] case %d [Suite:parallel]" time="1.5"></testcase>` + "\n"},
		{"event-table", "", "2m Warning Failed pod/web-%d Error: ImagePullBackOff\n"},
		{"event-yaml", "items:\n", "- kind: Event\n  message: event %d\n  reason: Pulled\n  type: Normal\n"},
		{"collapsed", "", "DEBUG Loading asset %d... "},
		{"panics", "", "panic: number %d\n\ngoroutine 1 [running]:\nmain.main()\n\t/b/main.go:3 +0x1\nagain\n"},
	} {
		for _, lines := range []int{5_000, 50_000} {
			var content strings.Builder
			content.WriteString(form.start)
			for i := range lines {
				fmt.Fprintf(&content, form.line, i)
			}
			in := extract.Input{Files: files("a", content.String())}
			b.Run(fmt.Sprint(form.name, "/", lines), func(b *testing.B) {
				b.SetBytes(int64(content.Len()))
				b.ReportAllocs()
				for b.Loop() {
					_, err := extract.Run(b.Context(), in, extract.Options{}, func(batch arrow.RecordBatch) error {
						batch.Release()
						return nil
					})
					check(b, err)
				}
			})
		}
	}
}
