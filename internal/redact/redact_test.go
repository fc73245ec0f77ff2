package redact

import (
	"strings"
	"testing"
)

// Each secret is made up, and stands between « and ».
var leaks = []string{
	`Login to the console with user: "kubeadmin", and password: "«Ab3de-Fg7ij-Kl5no-Pq9st»"`,
	`msg="user: \"kubeadmin\", and password: \"«Ab3de-Fg7ij-Kl5no-Pq9st»\""`,
	`user: kubeadmin, password: «Ab3de-Fg7ij-Kl5no-Pq9st»`,
	`oc login -u kubeadmin -p «Ab3de-Fg7ij-Kl5no-Pq9st» https://api.example.test`,
	`podman login -u ci -p «opensesame» registry.example.test`,
	`kubeadmin can use «Ab3de-Fg7ij-Kl5no-Pq9st» now`,
	`Authorization: Bearer «sha256~aaaaaaaaaabbbbbbbbbbccccccccccdddd»`,
	`Authorization: Basic «Y2k6bm90cmVhbA==»`,
	`{"auths":{"registry.example.test":{"auth":"«Y2k6eA==»","email":"ci@example.test"}}}`,
	`{\"auths\":{\"r\":{\"auth\":\"«Y2k6bm90cmVhbA==»\"}}}`,
	`proxyconnect tcp: http://ci:«p@ss»@proxy.example.test:3128: i/o timeout`,
	`aws_secret_access_key = «abc/def+GHI»`,
	`key «AKIA` + `AAAABBBBCCCCDDDD» was refused`,
	`"clientSecret": "«two words»"`,
	`govc --password «letmein» about`,
	`X-Auth-Token: «gAAAAABnotreal»`,
	`"X-Auth-Token": ["«gAAAAABnotreal»"]`,
	`GET /o?X-Goog-Signature=«0a1b2c3d4e5f6a7b»`,
	`jwt «eyJhbGciOiJub25lIn0.eyJzdWIiOiJjaSJ9.c2ln» expired`,
	`-----BEGIN RSA PRIVATE` + ` KEY-----«\nbm90IGEga2V5\n»-----END RSA PRIVATE KEY----- was read`,
	`{u'user': u'ci', u'password': u'«letmein»'}`,
	`ansible_become_pass=«letmein»`,
	`kubeadm join --token «abcdef.0123456789abcdef»`,
}

func TestSecretsAreMaskedAndTheRestIsKept(t *testing.T) {
	for _, marked := range leaks {
		before, rest, _ := strings.Cut(marked, "«")
		secret, after, _ := strings.Cut(rest, "»")
		got := String(before + secret + after)
		if want := before + Mask + after; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if again := String(got); again != got {
			t.Errorf("masking twice gave %s", again)
		}
	}
}

func TestOrdinaryErrorsAreUntouched(t *testing.T) {
	for _, line := range []string{
		`oauth2: cannot fetch token: 400 Bad Request`,
		`unable to retrieve auth token: invalid username/password`,
		`local_file.private_key: Creating...`,
		`+ password = (sensitive value)`,
		`Generating Kubeadmin Password...`,
		`failed to read password: permission denied`,
		`secret="openshift-etcd/etcd-client-3" not found`,
		`invalid bearer token, token lookup failed`,
		`docker://registry.example.test:5000/release@sha256:0a1b`,
		`{"authorized": "never", "secretName": "tls-4"}`,
		`failed to get credential: InvalidClientTokenId: The token is invalid`,
	} {
		if got := String(line); got != line {
			t.Errorf("got  %s\nwant %s", got, line)
		}
	}
}

func TestASecretOverSeveralRecords(t *testing.T) {
	var block Block
	for _, step := range [][2]string{
		{"-----BEGIN PRIVATE" + " KEY-----", "-----BEGIN PRIVATE" + " KEY-----"},
		{"bm90IGEga2V5", Mask},
		{"  YXQgYWxs==", Mask},
		{"-----END PRIVATE KEY-----", "-----END PRIVATE KEY-----"},
		{"done", "done"},
		{"password: |", "password: |"},
		{"  letmein", Mask},
		{"user: ci", "user: ci"},
	} {
		if got, _ := block.Bytes([]byte(step[0])); string(got) != step[1] {
			t.Errorf("%q became %q, want %q", step[0], got, step[1])
		}
	}
}

func FuzzString(f *testing.F) {
	for _, seed := range leaks {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := String(text); got != text && !strings.Contains(got, Mask) {
			t.Errorf("%q changed to %q with no mask", text, got)
		}
	})
}
