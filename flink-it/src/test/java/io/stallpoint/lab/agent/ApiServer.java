package io.stallpoint.lab.agent;

import static io.stallpoint.lab.agent.ArchiveIT.command;
import static io.stallpoint.lab.agent.ArchiveIT.succeed;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.stallpoint.lab.agent.Program.Result;
import io.stallpoint.lab.cluster.Parts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Kubernetes' own API server on loopback. It has no node and no controllers, so no pod runs. */
final class ApiServer implements AutoCloseable {
  private final Path folder;
  private final Program etcd;
  private final Program server;

  /** Without the programs the test is skipped, or fails where {@code CI} is set. */
  ApiServer(Path folder) throws Exception {
    List<String> missing =
        Stream.of("etcd", "kube-apiserver", "kubectl", "helm").filter(ApiServer::lacks).toList();
    assumeTrue(missing.isEmpty() || System.getenv("CI") != null, "Not on the PATH: " + missing);
    assertThat(missing).as("Not on the PATH").isEmpty();

    this.folder = folder;
    String store = "http://127.0.0.1:" + Parts.freePort();
    String peer = "http://127.0.0.1:" + Parts.freePort();
    int port = Parts.freePort();
    String token = UUID.randomUUID().toString();
    Path users = Files.writeString(folder.resolve("users"), token + ",test,1,system:masters\n");
    Path key = Files.writeString(folder.resolve("key.pem"), privateKey());
    Files.writeString(
        folder.resolve("kubeconfig"),
        """
        apiVersion: v1
        kind: Config
        current-context: test
        contexts: [{name: test, context: {cluster: test, user: test}}]
        users: [{name: test, user: {token: "%s"}}]
        clusters:
          - name: test
            cluster: {server: "https://127.0.0.1:%d", certificate-authority: apiserver.crt}
        """
            .formatted(token, port));
    etcd =
        new Program(
            command(
                "etcd",
                "--data-dir=" + folder.resolve("etcd"),
                "--listen-client-urls=" + store,
                "--advertise-client-urls=" + store,
                "--listen-peer-urls=" + peer,
                "--initial-advertise-peer-urls=" + peer,
                "--initial-cluster=default=" + peer));
    server =
        new Program(
            command(
                "kube-apiserver",
                "--etcd-servers=" + store,
                "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1",
                "--secure-port=" + port,
                "--endpoint-reconciler-type=none",
                "--service-cluster-ip-range=10.0.0.0/24",
                "--cert-dir=" + folder,
                "--token-auth-file=" + users,
                "--authorization-mode=RBAC",
                "--service-account-issuer=test",
                "--service-account-key-file=" + key,
                "--service-account-signing-key-file=" + key,
                "--disable-admission-plugins=ServiceAccount",
                "--feature-gates=MutatingAdmissionPolicy=true",
                "--runtime-config=admissionregistration.k8s.io/v1beta1=true"));
  }

  void awaitReady() throws IOException {
    await()
        .atMost(Program.PATIENCE)
        .pollInterval(Duration.ofSeconds(1))
        .until(
            () ->
                !server.isAlive()
                    || Program.run(client("kubectl", "get", "--raw=/readyz")).status() == 0);
    assertThat(server.isAlive()).as(server.err()).isTrue();
  }

  ProcessBuilder client(String program, Object... arguments) {
    ProcessBuilder client = command(program, arguments);
    client.environment().keySet().removeIf(name -> name.matches("(HELM|KUBE|XDG).*"));
    client.environment().put("KUBECONFIG", folder.resolve("kubeconfig").toString());
    client.environment().put("HOME", folder.toString());
    return client;
  }

  void restrictedNamespace(String name) throws Exception {
    Result created =
        create(
            """
            apiVersion: v1
            kind: Namespace
            metadata: {name: %s, labels: {pod-security.kubernetes.io/enforce: restricted}}
            """
                .formatted(name));
    assertThat(created.status()).as("%s", created).isZero();
  }

  /** The output is the object as the server admitted it, in JSON. */
  Result create(String manifest, String... options) throws Exception {
    Path file = Files.writeString(folder.resolve("manifest"), manifest);
    ProcessBuilder create = client("kubectl", "create", "-o", "json", "-f", file);
    create.command().addAll(List.of(options));
    return Program.run(create);
  }

  JsonNode get(String namespace, String object) throws Exception {
    return new ObjectMapper()
        .readTree(succeed(client("kubectl", "get", "-n", namespace, object, "-o", "json")));
  }

  @Override
  public void close() throws IOException {
    try (etcd) {
      server.close();
    }
  }

  private static boolean lacks(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator))
        .noneMatch(path -> Files.isExecutable(Path.of(path, program)));
  }

  private static String privateKey() throws Exception {
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    return "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
        .formatted(Base64.getMimeEncoder().encodeToString(key));
  }
}
