//! The variables that commands do not get.

use drawknife_tests::{Mcp, Scratch, ok, refused};
use serde_json::json;

use super::{at_home, run};
use crate::{has, lacks};

#[test]
fn secrets_are_withheld_and_lookalikes_are_not() {
    let withheld = [
        "SOME_API_KEY=x",
        "apikey=x",
        "PGPASSWORD=x",
        "AWS_SECRET_ACCESS_KEY=x",
        "npm_config__authToken=x",
        "KEYCLOAK_ADMIN_PASSWORD=x",
        "GIT_CONFIG_KEY_X=x",
        "DATABASE_URL=postgres://app:x@db.example/app",
        "CACHE_URL=redis://:x@cache.example",
        "SLASHED_URL=amqp://app:a/b@queue.example",
        "QUERY_URL=jdbc:postgresql://db.example/app?user=app&password=x",
        "DB_PASS=x",
        "dbPass=x",
        "MYSQL_PWD=/x",
        "GITHUB_PAT=x",
        "REDISCLI_AUTH=x",
        "CI_JOB_JWT=x",
        "API_TOKENS=x",
        "SERVICE_CREDENTIALS=/Ab1/Cd2Ef3",
        "MIRROR=https://0123456789abcdef0123@a.example/repo",
        "FEED=https://a.example/feed?page=1&access_token=x",
        "ALERTS=https://hooks.slack.com/services/x",
        "CONNECTION=Server=db.example;Pwd=x;",
        "JAVA_OPTS=-Xmx1g -Ddb.password=x",
        r#"SETTINGS={"token": "x"}"#,
        "HEADER=Bearer made-up",
        "SIGNING_KEY_FILE=-----BEGIN PRIVATE KEY-----",
        "INDEXES=https://a.example https://app:x@b.example",
    ];
    let passed = [
        "KEPT_TOKEN=x",
        "KEYBOARD=uk",
        "MAX_TOKENS=512",
        "SSH_KEY_PATH=keys/a",
        "SSH_AUTH_SOCK=/a",
        "GOOGLE_APPLICATION_CREDENTIALS=/a/Account.json",
        "AUTH_URL=https://a.example/login",
        "JWT_EXPIRES_IN=7d",
        "USE_AUTH=false",
        "GIT_AUTHOR_NAME=Ada",
        "GIT_ASKPASS=ask",
        "LS_COLORS=di=01:*.key=01;32",
        "TOKENIZERS_PARALLELISM=false",
        "MONKEY_PATCH=1",
        "REMOTE=ssh://git@a.example:22/repo",
        "SCOPED=http://a.example:8080/@scope/name",
        "GIT_CONFIG_COUNT=2",
        "GIT_CONFIG_KEY_1=user.name",
        "GIT_CONFIG_VALUE_1=Kept",
    ];
    let setting = ["GIT_CONFIG_KEY_0=http.proxy", "GIT_CONFIG_VALUE_0=http://app:hidden@proxy.example"];
    let scratch = Scratch::new(json!({}));
    let wrapper = [&withheld[..], &passed, &setting].concat();
    let mut mcp = Mcp::connect(Mcp::command(&wrapper, &scratch.ws).args(["--keep-env", "KEPT_TOKEN"]));
    let environment = ok(mcp.call("bash", json!({"command": "env"})));
    let given = |entry: &&str| environment.lines().any(|line| line == *entry);
    assert_eq!(withheld.into_iter().chain(passed).filter(given).collect::<Vec<_>>(), passed);
    lacks(&environment, "app:hidden");
    assert_eq!(ok(mcp.call("bash", json!({"command": "git config user.name"}))), "Kept");
}

#[test]
fn a_failure_names_the_withheld_variable_that_it_mentions() {
    let scratch = Scratch::new(json!({"script": "echo API_TOKEN is not set >&2; exit 1"}));
    for mode in ["confined", "unconfined"] {
        let mut mcp = Mcp::connect(at_home(&scratch, &["API_TOKEN=made-up"]).args(["--bash", mode]));
        has(refused(run(&mut mcp, "sh script")), "--keep-env API_TOKEN]");
        has(refused(run(&mut mcp, "test -n \"$API_TOKEN\"")), "--keep-env API_TOKEN]");
        lacks(refused(run(&mut mcp, "echo OTHER_API_TOKEN; false")), "--keep-env");
        lacks(ok(run(&mut mcp, "echo API_TOKEN")), "--keep-env");
    }
}
