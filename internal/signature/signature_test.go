package signature

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"unicode/utf8"
)

func TestOneFaultHasOneSignature(t *testing.T) {
	for _, pair := range [][2]string{
		{`dial tcp 192.0.2.1:6443: connection refused`, `dial tcp 198.51.100.20:443: connection refused`},
		{`lookup api.heron.example.test on 192.0.2.53:53: no such host`, `lookup api.stilt.example.org on 198.51.100.1:53: no such host`},
		{`pod dns-default-sstbc is not ready`, `pod dns-default-7x2kq is not ready`},
		{`machine heron-k4t9w-master-0 failed`, `machine stilt-zzbcd-master-2 failed`},
		{`waiting for [a-1 a-2 a-3]`, `waiting for [b-7]`},
		{`open /tmp/install-123/state: no such file`, `open ..\x\state: no such file`},
		{`gave up after 1m30s at Mon Jan 5 10:00:00 UTC 2026`, `gave up after 45s at Sat Feb 14 23:59:01 UTC 2026`},
		{`read 512 bytes (0.5 KB) from 192.0.2.1 ()`, `read 9 bytes from 192.0.2.7 (host.example.test)`},
		{`request id: 5d1e7a40-11c2-4b6e-9a03-7c20f4e8b915`, `request id: deadbeefcafe`},
		{"link aa:bb:0c:dd:ee:ff is  down\n", `link 00:1b:44:11:3a:b7 is down`},
	} {
		if a, b := Pattern(pair[0]), Pattern(pair[1]); a != b || Of(pair[0]) != Of(pair[1]) {
			t.Errorf("one fault, two patterns:\n%s\n%s", a, b)
		}
	}
}

func TestDifferentFaultsStayApart(t *testing.T) {
	for _, pair := range [][2]string{
		{`Error: VpcLimitExceeded`, `Error: AddressLimitExceeded`},
		{`googleapi: Error 403: no`, `googleapi: Error 503: no`},
		{`got 502 Bad Gateway`, `got 400 Bad Gateway`},
		{`AADSTS7000215: secret`, `AADSTS700016: secret`},
		{`exit status 1`, `exit status 137`},
		{`Cluster operator kube-apiserver is degraded`, `Cluster operator kube-scheduler is degraded`},
		{`clusteroperator/dns reason/Gone`, `clusteroperator/etcd reason/Gone`},
		{`InvalidSubnetID.NotFound`, `InvalidVpcID.NotFound`},
		{`platform.aws.region: Required value`, `platform.aws.subnets: Required value`},
		{`read: i/o timeout`, `read: tls/alert timeout`},
	} {
		if Of(pair[0]) == Of(pair[1]) {
			t.Errorf("%q and %q both became %q", pair[0], pair[1], Pattern(pair[0]))
		}
	}
}

// A signature is stored, so it must be the same on every machine and in every release of one extractor version.
func TestSignatureIsFixed(t *testing.T) {
	const message = `Get "https://api.c.example.test:6443/version": dial tcp 192.0.2.1:6443: i/o timeout`
	if got, want := Pattern(message)+" "+Of(message), `Get "https:<*>": dial tcp <*>: i/o timeout b453125cac9e1fc2`; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestNumbersAndAddressesNeverMatter(t *testing.T) {
	const form = "pod web-%x on 10.%d.0.1:%d took %d.%dms"
	want := Of(fmt.Sprintf(form, 16, 1, 1, 1, 1))
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		if message := fmt.Sprintf(form, random.IntN(1<<30)<<4, random.IntN(256), random.IntN(65536), random.IntN(1000), random.IntN(1000)); Of(message) != want {
			t.Fatalf("%q became %q", message, Pattern(message))
		}
	}
}

func FuzzPattern(f *testing.F) {
	f.Add(`exit code 1 (<2 sec) from a.b.c:80 user=x ::`)
	f.Fuzz(func(t *testing.T, message string) {
		if pattern := Pattern(message); len(message) < longestMessage && utf8.ValidString(message) && !utf8.ValidString(pattern) {
			t.Errorf("%q became invalid UTF-8: %q", message, pattern)
		}
	})
}

func BenchmarkPattern(b *testing.B) {
	message := []byte(`"Failed to sync pod" err="dial tcp 10.0.12.7:6443: connect: connection refused" pod="openshift-dns/dns-default-7x2kq" attempt=12`)
	var pattern []byte
	b.SetBytes(int64(len(message)))
	for b.Loop() {
		pattern = AppendPattern(pattern[:0], message)
	}
}

func TestAnIDIsSpelledInSixteenHexDigits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		n := random.Uint64() >> random.IntN(65)
		if got, want := ID(n).String(), fmt.Sprintf("%016x", n); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
