package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.UserChange;
import io.keelson.proto.v1.UserInfo;
import io.keelson.proto.v1.Verifier;
import io.keelson.security.sasl.Scram;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialDeletion;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData.ScramCredentialUpsertion;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData;
import org.apache.kafka.common.message.AlterUserScramCredentialsResponseData.AlterUserScramCredentialsResult;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.CredentialInfo;
import org.apache.kafka.common.message.DescribeUserScramCredentialsResponseData.DescribeUserScramCredentialsResult;

/**
 * DescribeUserScramCredentials and AlterUserScramCredentials. Kafka numbers its mechanisms as {@link Verifier} does its
 * hashes.
 */
final class ScramUsers {
    private static final Outcome NOT_FOUND = new Outcome(
            KafkaError.RESOURCE_NOT_FOUND, "The user has no such credential. Check the name and the mechanism.");

    private ScramUsers() {}

    static void describe(
            Caller caller,
            DescribeUserScramCredentialsRequestData request,
            Consumer<DescribeUserScramCredentialsResponseData> reply) {
        caller.broker().security().listUsers(answer -> {
            DescribeUserScramCredentialsResponseData response = new DescribeUserScramCredentialsResponseData();
            answer.handle(
                    users -> response.setResults(resultsOf(request, byName(users))),
                    refusal -> response.setErrorCode(Outcome.of(refusal).code()).setErrorMessage(refusal.message()));
            reply.accept(response);
        });
    }

    static void alter(
            Caller caller,
            AlterUserScramCredentialsRequestData request,
            Consumer<AlterUserScramCredentialsResponseData> reply) {
        Map<String, UserChange.Builder> wanted = new LinkedHashMap<>();
        Function<String, UserChange.Builder> of = name ->
                wanted.computeIfAbsent(name, first -> UserChange.newBuilder().setName(first));
        for (ScramCredentialDeletion deletion : request.deletions()) {
            of.apply(deletion.name()).addRemoveValue(deletion.mechanism());
        }
        request.upsertions().forEach(upsertion -> of.apply(upsertion.name()).addSet(verifierOf(upsertion)));
        Changes changes = new Changes(caller);
        ReplyRoom room = new ReplyRoom();
        caller.broker()
                .security()
                .listUsers(answer -> InTurn.<UserChange.Builder, AlterUserScramCredentialsResult>map(
                        caller.broker().loop(),
                        wanted.values(),
                        (change, done) -> {
                            Consumer<Outcome> finish = outcome -> done.accept(new AlterUserScramCredentialsResult()
                                    .setUser(change.getName())
                                    .setErrorCode(outcome.code())
                                    .setErrorMessage(room.messageOf(outcome)));
                            answer.handle(
                                    users -> alter(changes, change.build(), users, finish),
                                    refusal -> finish.accept(Outcome.of(refusal)));
                        },
                        results -> reply.accept(new AlterUserScramCredentialsResponseData().setResults(results))));
    }

    private static void alter(Changes changes, UserChange change, List<UserInfo> users, Consumer<Outcome> done) {
        List<Integer> held = users.stream()
                .filter(user -> user.getName().equals(change.getName()))
                .flatMap(user -> user.getVerifiersList().stream().map(Verifier::getHashValue))
                .toList();
        if (held.containsAll(change.getRemoveValueList())) {
            changes.alter(AlterUsersRequest.newBuilder().addChanges(change).build(), response -> {
                Outcome outcome = Outcome.of(response);
                done.accept(
                        outcome.error() == KafkaError.INVALID_REQUEST
                                ? new Outcome(KafkaError.UNACCEPTABLE_CREDENTIAL, outcome.message())
                                : outcome);
            });
        } else {
            done.accept(NOT_FOUND);
        }
    }

    /** Blank for what is no salted password, which the broker then refuses. */
    private static Verifier verifierOf(ScramCredentialUpsertion given) {
        return Stream.of(Scram.values())
                .filter(scram -> scram.hash().getNumber() == given.mechanism()
                        && given.saltedPassword().length == scram.keyBytes())
                .findFirst()
                .map(scram -> scram.verifier(given.saltedPassword(), given.salt(), given.iterations()))
                .orElse(Verifier.getDefaultInstance());
    }

    private static Map<String, UserInfo> byName(List<UserInfo> users) {
        Map<String, UserInfo> byName = new LinkedHashMap<>();
        users.forEach(user -> byName.put(user.getName(), user));
        return byName;
    }

    private static List<DescribeUserScramCredentialsResult> resultsOf(
            DescribeUserScramCredentialsRequestData request, Map<String, UserInfo> users) {
        Stream<String> names = request.users() == null || request.users().isEmpty()
                ? users.keySet().stream()
                : request.users().stream().map(user -> user.name()).distinct();
        return names.map(name -> {
                    DescribeUserScramCredentialsResult result = new DescribeUserScramCredentialsResult().setUser(name);
                    UserInfo user = users.get(name);
                    return user == null
                            ? result.setErrorCode(NOT_FOUND.code()).setErrorMessage(NOT_FOUND.message())
                            : result.setCredentialInfos(user.getVerifiersList().stream()
                                    .map(each -> new CredentialInfo()
                                            .setMechanism((byte) each.getHashValue())
                                            .setIterations(each.getIterations()))
                                    .toList());
                })
                .toList();
    }
}
