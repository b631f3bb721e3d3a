package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Api;
import java.util.List;
import org.apache.kafka.common.message.AlterClientQuotasRequestData;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterUserScramCredentialsRequestData;
import org.apache.kafka.common.message.CreateAclsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.DeleteAclsRequestData;
import org.apache.kafka.common.message.DeleteRecordsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DescribeAclsRequestData;
import org.apache.kafka.common.message.DescribeClientQuotasRequestData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeConfigsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeQuorumRequestData;
import org.apache.kafka.common.message.DescribeUserScramCredentialsRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.IncrementalAlterConfigsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;

/** The APIs with which tools and frameworks administer topics and look at the cluster. */
public final class AdminApis {
    public static final List<Api<?, ?>> ALL = List.of(
            new Api<>(19, 2, 7, 5, CreateTopicsRequestData::new, CreateTopics::handle),
            new Api<>(20, 1, 6, 4, DeleteTopicsRequestData::new, DeleteTopics::handle),
            new Api<>(21, 0, 2, 2, DeleteRecordsRequestData::new, DeleteRecords::handle),
            new Api<>(29, 1, 3, 2, DescribeAclsRequestData::new, Acls::describe),
            new Api<>(30, 1, 3, 2, CreateAclsRequestData::new, Acls::create),
            new Api<>(31, 1, 3, 2, DeleteAclsRequestData::new, Acls::delete),
            new Api<>(32, 1, 4, 4, DescribeConfigsRequestData::new, DescribeConfigs::handle),
            new Api<>(33, 0, 2, 2, AlterConfigsRequestData::new, AlterConfigs::replace),
            new Api<>(35, 1, 3, 2, DescribeLogDirsRequestData::new, DescribeLogDirs::handle),
            new Api<>(37, 0, 3, 2, CreatePartitionsRequestData::new, CreatePartitions::handle),
            new Api<>(43, 0, 2, 2, ElectLeadersRequestData::new, ElectLeaders::handle),
            new Api<>(44, 0, 1, 1, IncrementalAlterConfigsRequestData::new, AlterConfigs::edit),
            new Api<>(45, 0, 1, 0, AlterPartitionReassignmentsRequestData::new, Reassignments::handle),
            new Api<>(46, 0, 0, 0, ListPartitionReassignmentsRequestData::new, ListReassignments::handle),
            new Api<>(48, 0, 1, 1, DescribeClientQuotasRequestData::new, ClientQuotas::describe),
            new Api<>(49, 0, 1, 1, AlterClientQuotasRequestData::new, ClientQuotas::alter),
            new Api<>(50, 0, 0, 0, DescribeUserScramCredentialsRequestData::new, ScramUsers::describe),
            new Api<>(51, 0, 0, 0, AlterUserScramCredentialsRequestData::new, ScramUsers::alter),
            new Api<>(55, 0, 2, 0, DescribeQuorumRequestData::new, DescribeQuorum::handle),
            new Api<>(60, 0, 2, 0, DescribeClusterRequestData::new, DescribeCluster::handle));

    private AdminApis() {}
}
