"""Made-up, model-labelled errors: each with the same fault met again, and another in its words."""

from typing import NamedTuple


class Case(NamedTuple):
    error: str
    recurrence: str
    look_alike: str


def case(template, first, again, other):
    return Case(*(template.format(*values) for values in (first, again, other)))


CASES = {
    "a program that asks a question": case(
        "E: {}\nE: Unable to fetch some archives, maybe run with --fix-missing?\n"
        "Error: Process completed with exit code 100.",
        ("Failed to fetch libvips: Hash Sum mismatch",),
        ("Failed to fetch libvips: Hash Sum mismatch",),
        ("Failed to write to the cache: the disk is full",),
    ),
    "an image that the cause has nothing to do with": case(
        "ERROR: failed to solve: {0}: failed to resolve source metadata for quay.io/acme/{0}: {1}",
        ("ruby:3.2", "tls: failed to verify certificate: signed by an untrusted authority"),
        (
            "golang:1.22-alpine",
            "tls: failed to verify certificate: signed by an untrusted authority",
        ),
        ("ruby:3.2", "tls: failed to verify certificate: it has expired or is too new"),
    ),
    "an image that is the cause": case(
        "ERROR: failed to solve: {}: the manifest for this tag was not found in the registry",
        ("ruby:3.2",),
        ("ruby:3.2",),
        ("golang:1.22",),
    ),
    "a project that was being built": case(
        "[ERROR] Failed to execute goal on project {}: Fatal error compiling: invalid {}",
        ("cart", "source release: 21"),
        ("stock-api", "source release: 21"),
        ("cart", "flag: --preview"),
    ),
    "advice that is left out": case(
        "ERROR: Job failed: the runner could not start the {} container and gave up{}",
        ("build", ". Check the profile of the image for commands that exit"),
        ("build", ""),
        ("cache", ". Check the profile of the image for commands that exit"),
    ),
    "a message that is broken in two": case(
        "SQLSTATE[HY000]: General error: {};{}try restarting transaction{}",
        ("1205 Lock wait timeout exceeded", "\n  ", ""),
        ("1205 Lock wait timeout exceeded", " ", " (SQL: delete from `carts`)"),
        ("1213 Deadlock found when trying to get lock", " ", ""),
    ),
    "a folder of the system's packages": case(
        "npm ERR! Error: EACCES: permission denied, mkdir '{}'",
        ("/usr/lib/node_modules/yarn",),
        ("/usr/lib/node_modules/eslint",),
        ("/srv/shop/node_modules/yarn",),
    ),
    "an event": case(
        "Warning FailedScheduling {} default-scheduler 0/{} nodes are available: "
        "{} Insufficient {}.",
        ("40s", 6, 6, "cpu"),
        ("3m2s (x4 over 9m)", 8, 8, "cpu"),
        ("40s", 6, 6, "memory"),
    ),
    "a table of events": case(
        "Events:\n  Type     Reason     Age  From     Message\n"
        "  Normal   Scheduled  {0}  default-scheduler  Successfully assigned cart-{1} to n1\n"
        '  Warning  Failed     {0}  kubelet  Failed to pull image "acme.io/{2}:1.4": not found\n'
        "  Warning  Failed     {0}  kubelet  Error: ImagePullBackOff",
        ("9s", "7d9f8b6c4-x2k9p", "cart"),
        ("2m", "5c66d7f9b-m4q7z", "cart"),
        ("9s", "7d9f8b6c4-x2k9p", "stock"),
    ),
    "a probe": case(
        "Warning  Unhealthy  {}  kubelet  Readiness probe failed: Get "
        '"http://{}/ready": dial tcp {}: connect: connection refused',
        ("5s", "10.2.0.7:8080", "10.2.0.7:8080"),
        ("1m (x9 over 4m)", "10.2.3.41:8080", "10.2.3.41:8080"),
        ("5s", "10.2.0.7:9090", "10.2.0.7:9090"),
    ),
    "a container's state": case(
        "State:       Waiting\n  Reason:    CrashLoopBackOff\nLast State:  Terminated\n"
        "  Reason:    {}\n  Exit Code: {}\n  Started:   Tue, 04 Mar 2025 {} +0000",
        ("OOMKilled", 137, "10:02:11"),
        ("OOMKilled", 137, "22:40:09"),
        ("Error", 1, "10:02:11"),
    ),
    "no telltale": Case(
        "docker: Cannot connect to the Docker daemon at unix:///run/d.sock.",
        "docker: Cannot connect to the Docker daemon at unix:///run/d.sock.\nSee 'docker --help'.",
        "docker: Cannot connect to the Docker daemon at tcp://build:2375.",
    ),
    "a port": case(
        "docker: Error response from daemon: driver failed programming external connectivity on "
        "endpoint {} ({}): Bind for 0.0.0.0:{} failed: port is already allocated.",
        ("shop-web", "0f3a9c12be41d77a", 8081),
        ("brave_noether", "77ab01c9e2f3d4a5", 8081),
        ("shop-web", "0f3a9c12be41d77a", 9217),
    ),
    "a high port": case(
        "listen tcp {}: bind: address already in use",
        ("127.0.0.1:50051",),
        ("0.0.0.0:50051",),
        ("127.0.0.1:50070",),
    ),
    "a build step": case(
        "#{0} [3/6] RUN apt-get install -y {2}\n#{0} {1} Reading package lists...\n"
        "#{0} {1} E: Unable to locate package {2}\n"
        '#{0} ERROR: process "/bin/sh -c ./setup.sh" did not complete successfully: exit code: 100',
        (7, "0.412", "libkiln-dev"),
        (12, "1.930", "libkiln-dev"),
        (7, "0.412", "libloom-dev"),
    ),
    "a report": case(
        "npm ERR! code ERESOLVE\nnpm ERR! ERESOLVE unable to resolve dependency tree\nnpm ERR!\n"
        "npm ERR! While resolving: shop@{}\nnpm ERR! Found: vue@3.4.21\nnpm ERR!\n"
        'npm ERR! Could not resolve dependency:\nnpm ERR! peer vue@"^2.6.0" from {}@1.8.2\n'
        "npm ERR! A complete log of this run can be found in: {}/.npm/_logs/debug-0.log",
        ("1.0.0", "vue-kiln", "/home/ana"),
        ("1.2.0", "vue-kiln", "/Users/rui"),
        ("1.0.0", "vue-loom", "/home/ana"),
    ),
    "a report that opens with versions": case(
        "npm ERR! {}\nnpm ERR! node v7.1.0\n\nnpm ERR! notarget No matching version for {}@9.1.0",
        ("Darwin 16.1.0", "kiln"),
        ("Linux 4.4.0", "kiln"),
        ("Darwin 16.1.0", "loom"),
    ),
    "a package": case(
        "npm error code E404\nnpm error 404 Not Found - GET https://registry.npmjs.org/{0}\n"
        "npm error 404  '{0}@{1}' is not in this registry.",
        ("kiln-utils", "^1.2.0"),
        ("kiln-utils", "^1.3.0"),
        ("loom-utils", "^1.2.0"),
    ),
    "a module": case(
        "{}: no required module provides package example.org/acme/{}; to add it:",
        ("cmd/api/main.go:9:2", "ledger"),
        ("/src/cmd/api/main.go:14:2", "ledger"),
        ("cmd/api/main.go:9:2", "wallet"),
    ),
    "a box": case(
        '╷\n│ Error: Unsupported attribute\n│\n│   on net.tf line {0}, in module "vpc":\n'
        '│   {0}:   id = var.net.{1}\n│\n│ This object does not have an attribute named "{1}".\n╵',
        (12, "cidr"),
        (40, "cidr"),
        (12, "zone"),
    ),
    "a lock": case(
        "Error: Error acquiring the state lock\n\nError message: {}\nLock Info:\n"
        "  ID:        {}\n  Path:      acme-state/prod.tfstate\n  Operation: OperationType{}\n"
        "  Who:       {}\n  Created:   2025-03-04 10:02:11 +0000 UTC",
        ("ConditionalCheckFailedException: The request failed", "3f2b8c1e-9a4d", "Plan", "ana@mac"),
        ("ConditionalCheckFailedException: The request failed", "aa11bb22-cc33", "Plan", "ci@run7"),
        ("AccessDeniedException: The role may not write", "3f2b8c1e-9a4d", "Plan", "ana@mac"),
    ),
    "a row": case(
        'ERROR:  null value in column "{}" of relation "orders" violates not-null constraint\n'
        "DETAIL:  Failing row contains ({}, null, 2025-03-04, {}).",
        ("total", 17, "paid"),
        ("total", 902, "open"),
        ("buyer", 17, "paid"),
    ),
    "an account": case(
        "ERROR 1045 (28000): Access denied for user '{}'@'{}' (using password: YES)",
        ("reports", "10.0.0.4"),
        ("reports", "10.0.7.19"),
        ("backup", "10.0.0.4"),
    ),
    "a log": case(
        "2025-03-04 10:02:11 ERROR could not renew the lease on {}\n2025-03-04 10:02:12 ERROR {}",
        ("the scheduler", "mail to buyers is late"),
        ("the scheduler", "the cache was dropped"),
        ("the exporter", "mail to buyers is late"),
    ),
    "a linker": case(
        "/usr/bin/ld: {}: undefined reference to `{}'\ncollect2: error: ld returned 1 exit status",
        ("cart.c:(.text+0x1a)", "kiln_open"),
        ("cart.c:(.text+0x9f)", "kiln_open"),
        ("cart.c:(.text+0x1a)", "loom_open"),
    ),
    "a symbol": case(
        "{}: error: cannot find symbol\n    return total.{}();\n                ^\n"
        "  symbol:   method {}()\n  location: variable total of type Money",
        ("src/Cart.java:41", "cents", "cents"),
        ("/ci/src/Cart.java:58", "cents", "cents"),
        ("src/Cart.java:41", "round", "round"),
    ),
    "a type": case(
        "error[E0308]: mismatched types\n  --> src/cart.rs:{0}:9\n   |\n{0} |     total\n"
        "   |     ^^^^^ expected `{1}`, found `{2}`",
        (12, "Money", "String"),
        (31, "Money", "String"),
        (12, "Duration", "Instant"),
    ),
    "a job": case(
        "{0}Z Run ./deploy.sh\n{0}Z {1}\n{0}Z ##[error]Process completed with exit code 1.",
        ("2025-03-04T10:02:11.1234567", "The bucket acme-site is not writable by this role"),
        ("2025-04-19T22:40:09.7654321", "The bucket acme-site is not writable by this role"),
        ("2025-03-04T10:02:11.1234567", "The tag must be signed before a release"),
    ),
    "a task": case(
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\n"
        "Execution failed for task ':app:compileJava'.\n> {}\n\nBUILD FAILED in {}",
        ("invalid source release: 21", "4s"),
        ("invalid source release: 21", "1m 2s"),
        ("Java heap space", "4s"),
    ),
    "an exit code": case(
        "The job running on runner build-{} failed\n##[error]Process completed with exit code {}.",
        (12, 137),
        (4, 137),
        (12, 127),
    ),
    "a word beside a variable": case(
        "tls: failed to verify certificate: x509: certificate has expired or is not yet valid: "
        "current time {} is {} 2025-02-28T00:00:00Z",
        ("2025-03-01T10:00:00Z", "after"),
        ("2025-06-09T08:12:40Z", "after"),
        ("2025-01-01T10:00:00Z", "before"),
    ),
    "a script's line": case(
        "ERROR {} (HY000){}: {}; try restarting transaction",
        (1205, " at line 3", "Lock wait timeout exceeded"),
        (1205, "", "Lock wait timeout exceeded"),
        (1213, " at line 3", "Deadlock found when trying to get lock"),
    ),
    "a task's heading": case(
        "{}FAILURE: Build failed with an exception.\n\n* What went wrong:\n"
        "Execution failed for task ':app:compileJava'.\n> {}\n\nBUILD FAILED in 3s",
        ("> Task :app:compileJava FAILED\n", "invalid source release: 21"),
        ("", "invalid source release: 21"),
        ("> Task :app:compileJava FAILED\n", "Java heap space"),
    ),
    "a scheduler's afterword": case(
        "Warning  FailedScheduling  9s  default-scheduler  0/4 nodes are available: "
        "4 Insufficient {}.{}",
        ("memory", ""),
        ("memory", " preemption: 0/4 nodes are available: 4 No preemption victims found."),
        ("cpu", " preemption: 0/4 nodes are available: 4 No preemption victims found."),
    ),
    "a diagnosis in another resource": case(
        "╷\n│ Error: creating EC2 Instance: api error {0}\n│\n│   with aws_instance.{1},\n"
        '│   on {1}.tf line 12, in resource "aws_instance" "{1}":\n╵',
        ("VcpuLimitExceeded: You have requested more vCPU capacity than your limit", "web"),
        ("VcpuLimitExceeded: You have requested more vCPU capacity than your limit", "worker"),
        ("VolumeLimitExceeded: You have requested more storage than your limit", "web"),
    ),
    "a symptom in another resource": case(
        "╷\n│ Error: timed out waiting for the condition\n│\n│   with helm_release.{0},\n"
        '│   on main.tf line {1}, in resource "helm_release" "{0}":\n╵',
        ("cache", 12),
        ("cache", 30),
        ("ingress", 12),
    ),
    "a logger's words": Case(
        "rsync: the remote volume is mounted read-only, so nothing was copied",
        "backup-job nightly rsync: the remote volume is mounted read-only, so nothing was copied",
        "rsync: the local volume is mounted read-only, so nothing was copied",
    ),
    "another wrapper": case(
        "{}: the volume {} is attached to a node that is being drained",
        ("Error: ROLLOUT FAILED", "cart-data"),
        ("reconcile of release shop/cart stopped", "cart-data"),
        ("Error: ROLLOUT FAILED", "stock-data"),
    ),
    "another driver's exception": case(
        '{} could not translate host name "{}" to address: Name or service not known',
        ("django.db.utils.OperationalError:", "ledger"),
        ("sqlalchemy.exc.DBAPIError: (psycopg2.OperationalError)", "ledger"),
        ("django.db.utils.OperationalError:", "wallet"),
    ),
    "a heading that is left out": case(
        "{}Could not read the lock of module kiln: {}",
        ("Error: Failed to prepare the modules\n\n", "its checksum is missing from the index"),
        ("", "its checksum is missing from the index"),
        ("Error: Failed to prepare the modules\n\n", "the mirror refused our token"),
    ),
    "lines that a terminal wrapped": case(
        'Error: the release could not be installed, because the secret "kiln-token" in{}'
        "namespace shop {}",
        (" ", "belongs to another release"),
        ("\n", "belongs to another release"),
        ("\n", "holds no key for this cluster"),
    ),
    "a build tool's last words": case(
        "cart.c:9:10: fatal error: {}: No such file or directory\n{}",
        ("kiln.h", "ninja: build stopped: subcommand failed."),
        ("kiln.h", "ERROR: script returned exit code 2\nFinished: FAILURE"),
        ("loom.h", "ninja: build stopped: subcommand failed."),
    ),
    "a file that was being applied": case(
        'Error from server: error when creating "{}": admission check "quota.acme.io" '
        "rejected it: the namespace has used up its {}",
        ("deploy/cart.yaml", "load balancers"),
        ("STDIN", "load balancers"),
        ("deploy/cart.yaml", "volume claims"),
    ),
    "a name that is said twice": case(
        'cannot patch "{0}": Service "{0}" is invalid: spec.ports: Invalid value: {1}: it is taken',
        ("cart-web", 30080),
        ("cart-web", 30090),
        ("stock-web", 30080),
    ),
    "a cause amid stock lines": case(
        "Building wheel for kiln (setup.py) ... error\n  [{} lines of output]\n  {}\n"
        "  [end of output]\nERROR: Failed building wheel for kiln",
        (96, "Please install the headers of libkiln first."),
        (101, "Please install the headers of libkiln first."),
        (70, "error: a Rust compiler is required"),
    ),
    "a package that is named in a path": case(
        'Error [ERR_PACKAGE_PATH_NOT_EXPORTED]: No "exports" main defined in '
        "{}/node_modules/{}/package.json",
        ("/home/ana/web", "kiln"),
        ("/app", "kiln"),
        ("/home/ana/web", "loom"),
    ),
    "a package whose file is named in passing": case(
        "Error [ERR_REQUIRE_ESM]: Must use import to load ES Module: {}/node_modules/{}/index.js",
        ("/home/ana/web", "kiln"),
        ("/app", "kiln"),
        ("/home/ana/web", "loom"),
    ),
    "a version in quotes": case(
        "Error: toolchain version '{}' is not available for this runner after {} tries",
        ("3.6.15", 2),
        ("3.6.15", 5),
        ("3.1", 2),
    ),
    "an option with digits in it": case(
        "{}/ld: cannot find -l{}: No such file or directory",
        ("/usr/bin", "a3d2kit"),
        ("/opt/bin", "a3d2kit"),
        ("/usr/bin", "loom"),
    ),
    "in Portuguese": case(
        "nfe-emissor: não foi possível assinar a nota {}: certificado {}",
        (8812, "vencido"),
        (17, "vencido"),
        (8812, "revogado"),
    ),
}
