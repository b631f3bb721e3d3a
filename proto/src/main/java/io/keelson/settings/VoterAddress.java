package io.keelson.settings;

import io.keelson.model.Address;
import java.util.List;

/** One element of {@code controller.quorum.voters}: {@code id@host:port}. */
public record VoterAddress(int nodeId, Address address) {
    static VoterAddress parse(String text) {
        int at = text.indexOf('@');
        int nodeId = at < 0 ? -1 : Integer.parseInt(text.substring(0, at));
        if (nodeId < 0 || nodeId > NodeSettings.MAX_NODE_ID) {
            throw new IllegalArgumentException(text);
        }
        return new VoterAddress(nodeId, Address.parse(text.substring(at + 1)));
    }

    static boolean isQuorum(List<VoterAddress> voters) {
        return List.of(1, 3, 5).contains(voters.size())
                && voters.stream().map(VoterAddress::nodeId).distinct().count() == voters.size()
                && voters.stream().map(VoterAddress::address).distinct().count() == voters.size();
    }
}
